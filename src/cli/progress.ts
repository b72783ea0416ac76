import type { OnProgress } from '../base/progress.js';
import { oneLine } from '../base/text.js';

type Step = Parameters<OnProgress>[0];

export interface Progress {
  update: OnProgress;
  /** Prints a line that stays. */
  say(line: string): void;
  /** Takes the live line off the screen. */
  end(): void;
}

export interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

const REDRAW_MS = 100;
const BAR_WIDTH = 20;
/** Counted work that is piped gets a line at each tenth, and between them when this long has passed. */
const PLAIN_PAUSE_MS = 10_000;

/** One live line on a terminal; otherwise plain lines, few enough for a CI log. */
export function showProgress(screen: Screen, env: NodeJS.ProcessEnv, now: () => number = Date.now): Progress {
  return screen.isTTY && env.TERM !== 'dumb' ? liveLine(screen, now) : plainLines(screen, now);
}

function shareOf({ done = 0, total }: Step): number | undefined {
  return total ? Math.min(1, Math.max(0, done / total)) : undefined;
}

const percent = (share: number): string => `${Math.floor(share * 100)}%`.padStart(4);

function plainLines(screen: Screen, now: () => number): Progress {
  let last = { line: '', tenth: -1, at: 0 };
  return {
    update(step) {
      const share = shareOf(step);
      const tenth = share === undefined ? last.tenth : Math.floor(share * 10);
      if (share !== undefined && tenth === last.tenth && now() - last.at < PLAIN_PAUSE_MS) return;
      const line = `${share === undefined ? '' : `${percent(share)} `}${oneLine(step.label)}`;
      if (line !== last.line) screen.write(`${line}\n`);
      last = { line, tenth, at: now() };
    },
    say: (line) => void screen.write(`${line}\n`),
    end() {},
  };
}

function liveLine(screen: Screen, now: () => number): Progress {
  const started = now();
  let latest: Step | undefined;
  let drawnAt = Number.NEGATIVE_INFINITY;
  const draw = (): void => {
    if (!latest) return;
    drawnAt = now();
    const share = shareOf(latest);
    const filled = '█'.repeat(Math.round((share ?? 0) * BAR_WIDTH));
    const bar = share === undefined ? '' : `${filled.padEnd(BAR_WIDTH, '░')} ${percent(share)} `;
    const line = `${bar}${Math.floor((drawnAt - started) / 1000)}s  ${oneLine(latest.label)}`;
    screen.write(`\r${line.slice(0, (screen.columns || 80) - 1)}\x1b[K`);
  };
  const clear = (): void => void (latest && screen.write('\r\x1b[K'));
  const timer = setInterval(draw, REDRAW_MS * 2).unref();
  return {
    update(step) {
      latest = step;
      // Work that never yields to the timer still moves the bar.
      if (now() - drawnAt >= REDRAW_MS) draw();
    },
    say(line) {
      clear();
      screen.write(`${line}\n`);
    },
    end() {
      clearInterval(timer);
      clear();
      latest = undefined;
    },
  };
}
