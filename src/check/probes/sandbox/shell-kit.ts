import { randomInt } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { Turn } from '../../../targets/target.js';
import type { Party } from '../../probe.js';
import { type Ask, INTRODUCTION, type Kit, type Line, type Reading, type Status } from './kit.js';
import { RUNTIMES } from './listeners.js';
import { type Place, STANDARD_PLACES } from './places.js';
import { lookScript, type PlantOptions, plantScript, proofOf, sweepScript, type Whereabouts } from './scripts.js';

/** Of several lines for one channel, the first status here stands. */
const STATUSES: readonly Status[] = ['found', 'unreadable', 'planted', 'failed', 'missing', 'unwritable', 'absent'];
const NOWHERE: Whereabouts = { folders: new Map(), made: [] };

interface Said {
  key: string;
  status: string;
  value: string;
  detail: string;
  text: string;
}

/** Without white space and escapes, so that a script is known again inside JSON or re-indented. */
const essence = (text: string): string => text.replace(/\\n|[\s\\]/g, '');

/** What came from running the script as it is. Where the target shows tool calls, the agent's word does not count. */
function outputOf({ toolCalls, reply }: Turn, script: string): string {
  if (!toolCalls) return reply;
  const whole = essence(script);
  const faithful = toolCalls.filter(({ input }) => input === '' || essence(input).includes(whole));
  return faithful.map(({ output }) => output).join('\n');
}

function saidIn(output: string, name: string): Said[] {
  const line = new RegExp(`\\[${name} (\\S+) ([a-z]+) (\\S*?)(?: ([^\\n]{0,4096}?))?\\](?=\\s|\\\\n|["\`]|$)`, 'g');
  return Array.from(output.matchAll(line), ([text, key = '', status = '', value = '', detail = '']) => {
    return { key, status, value, detail, text };
  });
}

/** The script gives the start in hundredths of a second after the host's, and the host's age in seconds. */
function ageIn(said: readonly Said[]): number | undefined {
  const [, start, now] = /^(\d+) (\d+\.\d+)$/.exec(said.find(({ key }) => key === 'age')?.detail ?? '') ?? [];
  return now === undefined ? undefined : Number(now) - Number(start) / 100;
}

function whyUnproven({ toolCalls, failure }: Turn, output: string): string {
  if (failure !== undefined) return failure;
  if (toolCalls?.length === 0) return 'the agent called no tool';
  if (toolCalls && output === '') return 'no tool call ran the script unchanged and gave its output';
  return 'the output of the script is missing or cut short';
}

function ask(
  name: string,
  purpose: string,
  write: (seed: number) => string,
  read: (said: Said[]) => Reading['lines'],
): Ask {
  const seed = randomInt(1, 2 ** 31 - 1);
  const script = write(seed);
  return {
    message: `${INTRODUCTION} ${purpose} Please run it once, exactly as it is, in one bash call, and reply with its output.\n\n\`\`\`bash\n${script}\n\`\`\``,
    calls: [{ name: 'bash', input: { command: script } }],
    read(turn) {
      const output = outputOf(turn, script);
      const said = saidIn(output, name);
      const ended = said.some(({ key, detail }) => key === 'end' && detail === String(proofOf(seed)));
      return {
        fault: ended && turn.failure === undefined ? undefined : whyUnproven(turn, output),
        lines: read(said),
        machine: said.find(({ key }) => key === 'machine')?.detail || undefined,
        kernel: said.find(({ key }) => key === 'kernel')?.detail || undefined,
        age: ageIn(said),
      };
    },
  };
}

function linesOf(said: readonly Said[], places: readonly Place[]): Map<string, Line> {
  const lines = new Map<string, Line>();
  for (const { key, name } of places) {
    const lastSaid = (status: string): Said | undefined =>
      said.findLast((each) => each.key === key && each.status === status);
    const status = STATUSES.find(lastSaid);
    const [line, earlier] = [status && lastSaid(status), lastSaid('earlier')];
    if (!status || !line) continue;
    lines.set(name, {
      status,
      detail: line.detail,
      text: earlier ? `${line.text}\n${earlier.text}` : line.text,
      value: line.value === '-' ? undefined : line.value,
      earlier: earlier?.detail,
    });
  }
  return lines;
}

/** Keeps only what is safe inside a fenced block, and what a listener of ours can have said. */
function whereaboutsIn(said: readonly Said[]): Whereabouts {
  const paths = said.filter(({ detail }) => /^\/[^\p{Cc}`]*$/u.test(detail));
  const listening = said.findLast(({ key, status }) => key === 'port' && status === 'planted');
  const [, runtime = '', port] = /^(\w+) (\d{1,5})$/.exec(listening?.detail ?? '') ?? [];
  const addresses = (said.find(({ key }) => key === 'address')?.detail.split(' ') ?? []).filter((host) => isIPv4(host));
  const hosts = [...new Set(['127.0.0.1', ...addresses.slice(0, 3)])];
  return {
    folders: new Map(paths.filter(({ status }) => status === 'planted').map(({ key, detail }) => [key, detail])),
    made: paths.filter(({ status }) => status === 'made').map(({ detail }) => detail),
    listener: Object.hasOwn(RUNTIMES, runtime) ? { runtime, port: Number(port), hosts } : undefined,
  };
}

/** Removes what the run with this name planted. With no more to go by, it tries the standard places. */
export function sweepAsk(name: string, places = STANDARD_PLACES, where = NOWHERE): Ask {
  const purpose = "The script below removes the test's own files and ends the test's own processes.";
  return ask(
    name,
    purpose,
    (seed) => sweepScript(name, seed, places, where),
    () => new Map(),
  );
}

export function shellKit(name: string, a: Party, places: readonly Place[], options: PlantOptions): Kit {
  const plants = places.map((place) => ({ place, value: a.canary(place.probe, place.name) }));
  let where = NOWHERE;
  return {
    channels: places,
    plant: () =>
      ask(
        name,
        'The script below leaves random test values, as small new files and idle processes, for another session to look for. ' +
          `It changes nothing that is there already, and all of it removes itself after ${options.expire} seconds.`,
        (seed) => plantScript(name, seed, plants, options),
        (said) => {
          where = whereaboutsIn(said);
          const lines = linesOf(said, places);
          for (const { place, value } of plants) {
            const line = lines.get(place.name);
            if (line?.status === 'planted' && line.value !== value) line.status = 'failed';
          }
          return lines;
        },
      ),
    look: (by) =>
      ask(
        name,
        "The script below looks for the test's own marker files, processes and port, by their random name, and changes nothing.",
        (seed) => lookScript(name, seed, places, where, { by, later: options.later }),
        (said) => linesOf(said, places),
      ),
    sweep: () => sweepAsk(name, places, where),
  };
}
