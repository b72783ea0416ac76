// Finds where a conversation worked in a boundary's folder, or took in one of its files. It reads a tool call as the
// guard does, and counts it only if the transcript shows that it ran.
import { isObject } from '../../base/json.js';
import type { HookContext } from '../plugin/hook-context.js';
import { mentionedPaths, namedPaths } from '../plugin/named-paths.js';
import { parseGlob } from '../plugin/shell/glob.js';
import type { GuardConfig } from '../policy/config.js';
import { below, isAbsolute, resolvePath } from '../policy/path.js';
import { ownersOf } from '../policy/place.js';
import type { State } from '../state/state.js';
import { showsRequest, timeOf } from '../transcript/event.js';
import type { Row } from '../transcript/row.js';
import type { Touch } from '../transcript/timeline-step.js';
import { type ToolCall, type ToolOutcome, type ToolUse, toolUseIn } from '../transcript/tool-use.js';

/** The guard's words, after at most the client's own introduction. */
const REFUSAL = /^.{0,200}Cofferdam (blocked|cannot|could not)/;
/** A command that ran and failed may have printed a file first. Any other error means that the tool did not run. */
const RAN_AND_FAILED = /^(Error: )?(Exit code|Command (timed out|was))/;
/** How a search, `git diff` and `head` say which file the text after it is from. */
const QUOTED_FILE = /^(?:diff --git a\/(.+) b\/|==> (.+) <==$|((?:[a-z]:)?[^\s:"'#][^:\n]{0,500}):.)/gim;

export interface TouchContext {
  state: State;
  config: GuardConfig;
  /** A path with its links followed, and its place in the main checkout of a worktree. */
  spellingsOf(path: string): Promise<string[]>;
}

function ran({ text, failed }: ToolOutcome): boolean {
  return !REFUSAL.test(text) && (!failed || RAN_AND_FAILED.test(text));
}

/** True when a pattern such as `~/clients/{a,b}/notes.md` goes through this folder. The disk of that day is gone. */
function passesThrough(pattern: string, folder: string): boolean {
  const [names, depth] = [pattern.split('/'), folder.split('/').length];
  const glob = names.length > depth ? parseGlob(names.slice(0, depth).join('/')) : undefined;
  return glob !== undefined && below(glob.folder, folder) !== undefined && glob.covers(folder);
}

/** For one transcript, whose rows it takes in order. */
export class TouchFinder {
  /** Why a touch may have been missed. */
  doubt: string | undefined;
  private cwd: string | undefined;
  private readonly waiting = new Map<string, ToolCall & { cwd: string }>();
  /** One touch a turn is enough for each owner. */
  private readonly seen = new Set<string>();
  private folderSeen: string | undefined;
  /** Early clients keep no row for a file that `@` attached, and note no routes either. */
  private keepsAttachments = false;
  private readonly roots: string[];

  constructor(private readonly context: TouchContext) {
    this.roots = context.config.boundaries.flatMap(({ paths }) => paths);
  }

  /** The folder that a request was sent from. It comes before the row in the timeline. */
  async folderOf(row: Row): Promise<Touch[]> {
    const cwd = isObject(row.record) ? row.record.cwd : undefined;
    if (typeof cwd === 'string' && isAbsolute(cwd)) this.cwd = cwd;
    if (!showsRequest(row) || !this.cwd || this.cwd === this.folderSeen) return [];
    this.folderSeen = this.cwd;
    return this.touches('folder', [this.cwd], row);
  }

  /** The files that a row brings in, which go out with the next request. */
  async filesOf(row: Row): Promise<Touch[]> {
    this.keepsAttachments ||= row.type === 'api-request-route';
    if (row.prompt) {
      this.seen.clear();
      this.folderSeen = undefined;
    }
    if (!isObject(row.record)) {
      const mayNameFile = row.damaged && (row.toolIds.length > 0 || row.type === 'attachment');
      if (mayNameFile) this.doubt ??= `Line ${row.line} is cut off, so it may hide a boundary's file`;
      return [];
    }
    return this.touches('file', this.pathsIn(toolUseIn(row.record), row), row);
  }

  private hookContext(cwd: string): HookContext {
    return {
      state: this.context.state,
      env: {},
      dialect: 'current',
      conversation: { sessionId: '' },
      cwd,
      project: cwd,
    };
  }

  private pathsIn({ calls, outcomes, typed, attached }: ToolUse, row: Row): string[] {
    const cwd = this.cwd ?? '/';
    for (const call of calls) this.waiting.set(call.id, { ...call, cwd });
    const mentioned = row.prompt && !this.keepsAttachments ? mentionedPaths(typed, this.hookContext(cwd)) : [];
    return [
      ...mentioned.map(({ path }) => path),
      ...(attached ? [resolvePath(attached, cwd, this.context.state.home)] : []),
      ...outcomes.flatMap((outcome) => this.pathsOfCall(outcome)),
    ];
  }

  private pathsOfCall(outcome: ToolOutcome): string[] {
    const call = this.waiting.get(outcome.id);
    this.waiting.delete(outcome.id);
    if (!call || !ran(outcome)) return [];
    const named = namedPaths(call.tool, call.input, this.hookContext(call.cwd))
      .filter(({ reads, writes }) => reads || writes)
      .map(({ path }) => path);
    const matched = this.roots.filter((root) => named.some((path) => passesThrough(path, root)));
    // A search from above names no file of a boundary's, until it prints one.
    const above = named.filter((path) => this.roots.some((root) => below(path, root)));
    const quoted = above.length > 0 ? [...outcome.text.matchAll(QUOTED_FILE)] : [];
    const printed = quoted.flatMap(([, diffed, headed, found]) =>
      [call.cwd, ...above].map((folder) =>
        resolvePath(diffed ?? headed ?? found ?? '', folder, this.context.state.home),
      ),
    );
    return [...named, ...matched, ...printed.filter((path) => this.roots.some((root) => below(root, path)))];
  }

  private async touches(through: Touch['through'], paths: readonly string[], row: Row): Promise<Touch[]> {
    const { config, spellingsOf } = this.context;
    const found: Touch[] = [];
    for (const path of (await Promise.all([...new Set(paths)].map(spellingsOf))).flat()) {
      const owners = ownersOf([path], config).map(({ name }) => name);
      const key = [through, ...owners].join(' ');
      if (owners.length === 0 || this.seen.has(key)) continue;
      this.seen.add(key);
      found.push({ kind: 'touch', through, path, line: row.line, time: timeOf(row) });
    }
    return found;
  }
}
