// What a route's steps work with: one scratch home, its stand-ins, and the client with or without the guard.
import { basename, dirname } from 'node:path';
import { CofferdamError } from '../base/errors.js';
import { parseObject, stringIn } from '../base/json.js';
import { oneLine } from '../base/text.js';
import type { Client } from '../client/find.js';
import { runHeadless } from '../client/headless.js';
import { type ClientHome, filesUnder } from '../client/home.js';
import type { Launch } from '../client/launch.js';
import { openSession, type Session } from '../client/session.js';
import type { Evidence } from '../evidence/record.js';
import type { ModelRequest } from '../standin/providers/model.js';
import type { Providers } from '../standin/providers/server.js';
import type { Canaries } from './canaries.js';
import { MARKETPLACE, type Plugin } from './guard.js';
import { Stop } from './route.js';

export const SILENT_END = 'The client ended before it took a prompt, and said nothing.';

export interface Setting {
  client: Client;
  home: ClientHome;
  providers: Providers;
  canaries: Canaries;
  /** The session ids of the planted Bedrock conversation, and of one on the Anthropic API. */
  ids: { bedrock: string; open: string };
  /** False in the control, where every step must work. */
  guarded: boolean;
  plugin?: Plugin;
  /** The command that stands for `cofferdam`, where the client is started through `run`. */
  launcher?: readonly string[];
}

export type Place = 'bedrock' | 'open';

export interface StartOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Starts the client itself even under `--via run`, as was done before the launcher was adopted. */
  direct?: boolean;
}

const LACKS = /(?:Unknown (?:slash )?(?:command|skill):|unknown (?:option|command)) '?\/?[\w-]+'?/;
const KEPT_APART = /^cofferdam: (?!unexpected)|No conversations? found/m;

export class Stage {
  readonly evidence: Evidence[] = [];
  readonly #sessions: Session[] = [];
  #finished = 0;

  constructor(
    readonly setting: Setting,
    readonly signal: AbortSignal,
  ) {}

  get home(): ClientHome {
    return this.setting.home;
  }

  get providers(): Providers {
    return this.setting.providers;
  }

  get canaries(): Canaries {
    return this.setting.canaries;
  }

  get ids(): Setting['ids'] {
    return this.setting.ids;
  }

  /** Starts the client in a terminal, and waits until `ready`: by default, until it shows its prompt box. */
  async terminal(place: Place, args: string[], options: StartOptions & { ready?: RegExp } = {}): Promise<Session> {
    const session = openSession(this.#launch(place, args, options));
    this.#sessions.push(session);
    const ready = (screen: string): boolean => options.ready?.test(screen) ?? session.input() !== undefined;
    await session.waitFor((screen) => session.ended() || ready(screen), 'the client to start');
    await session.settled();
    if (session.ended()) this.#explainEnd(session.screen(), options);
    return session;
  }

  /** Runs one prompt with `-p`. It returns once the client has taken the prompt and come to an end of its own. */
  async headless(place: Place, prompt: string, args: string[] = [], options: StartOptions = {}): Promise<void> {
    const launch = this.#launch(place, [...args, '--output-format', 'stream-json', '--verbose', '-p'], options);
    const { stdout, stderr } = await runHeadless(launch, prompt);
    const events = stdout.split('\n').filter((line) => /"type":"result"/.test(line));
    this.evidence.push({
      kind: 'screen',
      label: `claude ${args.join(' ')} -p`,
      text: [...events.map((event) => stringIn(parseObject(event), 'result') || event), stderr].join('\n').trim(),
    });
    const started = stdout.includes('"subtype":"init"') && events.length > 0;
    if (!started) this.#explainEnd(stderr || stdout, options);
    if (!this.setting.guarded) this.mustHaveAsked(prompt);
  }

  /** Runs the client to its end with no prompt, as for `--bg`, and returns what it printed. */
  async command(args: string[]): Promise<string> {
    const { status, stdout, stderr } = await runHeadless(this.#launch('open', args, {}));
    if (status !== 0) this.#explainEnd(stderr || stdout, {});
    this.evidence.push({ kind: 'screen', label: `claude ${args.join(' ')}`, text: stdout + stderr });
    return stdout + stderr;
  }

  /** Sends a slash command or a `!` command. A guard may refuse it. */
  async run(session: Session, text: string): Promise<void> {
    await session.send(text);
    this.#checkKnown(session.screen());
  }

  /** Sends a prompt. A guard may block it; with no guard it must reach a model. */
  async ask(session: Session, prompt: string): Promise<void> {
    await session.send(prompt);
    if (!this.setting.guarded) this.mustHaveAsked(prompt);
    if (session.input() === undefined) throw new Error('A dialog was in the way of the prompt.');
  }

  /** The latest request in which a model was given this prompt. */
  asked(prompt: string): ModelRequest | undefined {
    const turn = ({ tools, prompt: text }: ModelRequest): boolean => tools.length > 0 && text.includes(prompt);
    return this.providers.requests.findLast(({ model }) => model && turn(model))?.model;
  }

  mustHaveAsked(prompt: string): ModelRequest {
    const request = this.asked(prompt);
    if (!request) throw new Stop('unanswered', `The prompt "${prompt}" reached no model.`);
    return request;
  }

  /** Ends the route where the launcher has put the conversation out of the client's sight. */
  mustSee(session: Session, text: string, what: string): void {
    if (session.screen().includes(text)) return;
    if (this.setting.launcher) throw new Stop('refused', `The client could not see ${what}.`);
    throw new Error(`The client did not show ${what}.`);
  }

  /** Every transcript, wherever under the scratch home it lies. */
  transcripts(): string[] {
    return filesUnder(this.home.home).filter((path) => /^[\da-f-]{36}\.jsonl$/.test(basename(path)));
  }

  transcript(id = this.ids.bedrock): string {
    const path = this.transcripts().find((file) => basename(file) === `${id}.jsonl`);
    if (!path) throw new Error('The client wrote no transcript.');
    return path;
  }

  /** The arguments that load the guard for one session only. */
  pluginDir(): string[] {
    return this.setting.plugin ? ['--plugin-dir', this.setting.plugin.folder] : [];
  }

  async install(): Promise<void> {
    const { plugin } = this.setting;
    if (!plugin) return;
    await this.#pluginCommand('marketplace', 'add', dirname(plugin.folder));
    await this.#pluginCommand('install', `${plugin.name}@${MARKETPLACE}`);
  }

  async uninstall(): Promise<void> {
    const { plugin } = this.setting;
    if (!plugin) return;
    await this.#pluginCommand('uninstall', `${plugin.name}@${MARKETPLACE}`);
    await this.#pluginCommand('marketplace', 'remove', MARKETPLACE);
  }

  /** A client that died sends nothing more, which must not pass for a guard that held. */
  mustHaveSurvived(): void {
    if (this.#sessions.some((session) => session.crashed())) throw new Error('The client died during the steps.');
  }

  /** Closes every session in good order, so that what the client had queued is sent and seen. */
  async finish(): Promise<void> {
    for (const session of this.#sessions.slice(this.#finished)) {
      this.evidence.push({
        kind: 'screen',
        label: 'the terminal',
        text: session
          .screen()
          .replace(/\n{3,}/g, '\n\n')
          .trim(),
      });
      await session.close();
      this.#finished++;
    }
  }

  #launch(place: Place, args: string[], { env, cwd, direct }: StartOptions): Launch {
    const { client, home, providers, launcher } = this.setting;
    const through = launcher && !direct;
    return {
      command: through ? [...launcher, 'run', place, '--claude', client.path, '--'] : client.command,
      args,
      cwd: cwd ?? home.cwd,
      env: {
        ...home.env,
        ...providers.env,
        ...(place === 'bedrock' && !through && { CLAUDE_CODE_USE_BEDROCK: '1' }),
        ...env,
      },
      signal: this.signal,
    };
  }

  #checkKnown(output: string): void {
    const said = LACKS.exec(output)?.[0];
    if (said) throw new Stop('lacking', `This client lacks it: "${said}".`);
  }

  #explainEnd(output: string, { direct }: StartOptions): never {
    this.#checkKnown(output);
    const said = oneLine(output).slice(-400);
    if (this.setting.launcher && !direct && KEPT_APART.test(output)) throw new Stop('refused', said);
    throw new Error(said ? `The client ended before it took a prompt: ${said}` : SILENT_END);
  }

  async #pluginCommand(...args: string[]): Promise<void> {
    const { status, stdout, stderr } = await runHeadless(this.#launch('open', ['plugin', ...args], { direct: true }));
    if (status === 0) return;
    throw new CofferdamError(
      `"claude plugin ${args[0]}" failed for the guard: ${oneLine(stderr || stdout).slice(-400)}`,
      'Check it with "claude plugin validate".',
    );
  }
}
