// The part of the client's in-process API that we call. The client writes its full types with /plugin-authoring.
import type { FolderEntry } from '../../state/files.js';

type StampRef = { plugin: 'cofferdam'; key: 'label' };

export interface ClientApi {
  fs: {
    read(path: string, options: { as: 'bytes'; offset?: number; length?: number }): Promise<{ base64: string }>;
    write(path: string, text: string): Promise<void>;
    rename(from: string, to: string): Promise<void>;
    remove(path: string): Promise<void>;
    list(path: string): Promise<FolderEntry[]>;
    stat(
      path: string,
      options: { resolve: true },
    ): Promise<{ kind: FolderEntry['kind']; size: number; mtimeMs: number; realPath?: string }>;
  };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<{ deny?: string }>;
  };
  state: {
    get(ref: StampRef): Promise<{ value: unknown }>;
    set(ref: StampRef, value: unknown, options: { lasts: 'transcript' }): Promise<unknown>;
  };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    root(): Promise<string>;
    info(): Promise<{ transcriptPath: string; configRoot?: string; platform?: string }>;
    messages(options: { last: number }): Promise<{ uuid?: string }[]>;
  };
  settings: { read(options?: { source?: 'flag' | 'policy'; key?: string }): Promise<unknown> };
  process: { hookEnv(): Promise<Record<string, string>>; run(argv: string[]): Promise<{ stdout: string }> };
  prompt: { fill(input: { text: string; mode: 'replace' }): Promise<unknown> };
  agent: { list(): Promise<{ id: string; name?: string; teammateId?: string }[]> };
  clock: { after(ms: number, run: () => void): unknown };
  ui: {
    log(text: string): void;
    status(text: string | undefined): void;
    ask(question: string, options: readonly string[]): Promise<string>;
  };
}

export interface ToolResult {
  deny?: string;
  text?: string;
  result?: unknown;
}

interface InstructionFile {
  path: string;
  kind: string;
  /** The file that imports it, if one does. */
  parent?: string;
  content: string;
}

interface PromptContext {
  instructionFiles?: readonly InstructionFile[];
}

/** For each event: what a hook is given, and what it answers. */
interface Events {
  'classic.SessionStart': [
    { session_id: string; transcript_path: string; source: string },
    { additionalContext?: string[] },
  ];
  'classic.PreCompact': [object, { block?: string }];
  'classic.ConfigChange': [{ source: string }, { block?: string }];
  'session.start': [{ isInteractive: boolean }, object];
  'session.load': [{ id?: string; messages?: readonly unknown[] }, { id?: string; skip?: string }];
  'session.end': [{ reason: string }, object];
  'session.compact': [object, { skip?: string }];
  'session.send': [{ to: string }, { isDelivered: boolean; reason?: string }];
  'prompt.change': [{ text: string; origin: { kind: string } }, object];
  'prompt.submit': [{ text: string }, { drop?: string }];
  'prompt.context': [PromptContext, PromptContext];
  'prompt.attachment': [{ text: string }, { text: string | null }];
  'prompt.mention': [{ path: string }, { deny?: string }];
  'command.run': [{ command: string; args: string }, { text?: string }];
  'tool.call': [{ tool: string }, ToolResult];
  'turn.complete': [{ agentId?: string }, object];
}

export interface TurnStep {
  turnId: string;
  index: number;
  agentId?: string;
}

export type StepStream = AsyncGenerator<object, object>;

/** `called` and `error` are set for a hook's `.catch`. */
type Next<Input, Output> = ((input: Input) => Output) & { called?: boolean; error?: unknown };
type Hook<Input, Output, Answer = Output> = ($: ClientApi, input: Input, next: Next<Input, Output>) => Answer;
type EventHook<Name extends keyof Events> = Hook<
  Events[Name][0],
  Promise<Events[Name][1]>,
  Promise<Events[Name][1]> | Events[Name][1]
>;

export interface AppendedRow {
  message: { content: readonly { type: string; text?: string }[] };
}

type AppendHook = Hook<AppendedRow, Promise<object>>;

export interface RegisterHook {
  (event: 'session.append', matcher: { door: 'command' }, hook: AppendHook): { catch(handler: AppendHook): void };
  <Name extends keyof Events>(event: Name, hook: EventHook<Name>): { catch(handler: EventHook<Name>): void };
  (event: 'turn.step', hook: Hook<TurnStep, StepStream>): { catch(handler: Hook<TurnStep, StepStream>): void };
}
