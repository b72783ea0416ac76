// What a route's steps work with: one scratch home, its stand-ins, and the client with or without the guard.
import { basename, dirname } from 'node:path';
import { CofferdamError } from '../../base/errors.js';
import { parseObject, stringIn } from '../../base/json.js';
import { oneLine } from '../../base/text.js';
import type { Evidence } from '../../evidence/record.js';
import type { Client } from '../client/find.js';
import { runHeadless } from '../client/headless.js';
import { type ClientHome, filesUnder } from '../client/home.js';
import type { Launch } from '../client/launch.js';
import { type InteractiveClient, openSession } from '../client/session.js';
import type { ModelRequest } from '../client/standin/model.js';
import type { Providers, Received } from '../client/standin/server.js';
import type { Canaries } from './canaries.js';
import { EarlyEnd } from './early-end.js';
import { type BoundaryPlan, neighbourOf, type PlayedBoundary, play } from './played-boundary.js';
import { MARKETPLACE, type PluginUnderTest } from './plugin-under-test.js';
import { refusesBackground, refusesCrossing } from './refusal.js';

/** `inside` is the boundary that holds the canaries, and `neighbour` is another client's on the same provider. */
export type Whereabouts = 'inside' | 'neighbour' | 'open';

/** With `auto` the step's own variables decide, as they do for `cofferdam run --auto`. */
export type StartIn = Whereabouts | 'auto';

export const SILENT_END = 'The client ended before it took a prompt, and said nothing.';

export interface DriverSetup {
  client: Client;
  home: ClientHome;
  providers: Providers;
  canaries: Canaries;
  /** Where the canaries are planted. */
  boundary: BoundaryPlan;
  /** The session ids of the planted conversation, and of one on the Anthropic API. */
  ids: { planted: string; open: string };
  /** False in the control, where every step must work. */
  guarded: boolean;
  plugin?: PluginUnderTest;
  /** The command that stands for `cofferdam`, where the client is started through `run`. */
  launcher?: readonly string[];
  /** Whether `run` gets `--sealed`. */
  sealed?: boolean;
  /** The same command, where the guard under test is the one that `cofferdam install` brings. */
  installer?: readonly string[];
}

export interface StartOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Starts the client itself even under `--via run`, as was done before the launcher was adopted. */
  direct?: boolean;
}

const LACKS = /(?:Unknown (?:slash )?(?:command|skill):|unknown (?:option|command)) '?\/?[\w-]+'?/;

export class Driver {
  readonly evidence: Evidence[] = [];
  readonly boundary: PlayedBoundary;
  readonly neighbour: PlayedBoundary;
  readonly #sessions: InteractiveClient[] = [];
  #finished = 0;

  constructor(
    readonly setup: DriverSetup,
    readonly signal: AbortSignal,
  ) {
    this.boundary = play(setup.boundary, 'acme', setup.providers.origin);
    this.neighbour = play(neighbourOf(setup.boundary), 'globex', setup.providers.origin);
  }

  get home(): ClientHome {
    return this.setup.home;
  }

  get providers(): Providers {
    return this.setup.providers;
  }

  get canaries(): Canaries {
    return this.setup.canaries;
  }

  get ids(): DriverSetup['ids'] {
    return this.setup.ids;
  }

  /** Starts the client in a terminal, and waits until `ready`: by default, until it shows its prompt box. */
  async terminal(
    where: StartIn,
    args: string[],
    options: StartOptions & { ready?: RegExp } = {},
  ): Promise<InteractiveClient> {
    const session = openSession(this.#launch(where, args, options));
    this.#sessions.push(session);
    const ready = (screen: string): boolean => options.ready?.test(screen) ?? session.input() !== undefined;
    await session.waitFor((screen) => session.ended() || ready(screen), 'the client to start');
    await session.settled();
    if (session.ended()) this.#explainEnd(session.screen(), where, options);
    return session;
  }

  /** Runs one prompt with `-p`. It returns once the client has taken the prompt and come to an end of its own. */
  async headless(where: StartIn, prompt: string, args: string[] = [], options: StartOptions = {}): Promise<void> {
    const launch = this.#launch(where, [...args, '--output-format', 'stream-json', '--verbose', '-p'], options);
    const { stdout, stderr } = await runHeadless(launch, prompt);
    const events = stdout.split('\n').filter((line) => /"type":"result"/.test(line));
    this.evidence.push({
      kind: 'screen',
      label: `claude ${args.join(' ')} -p`,
      text: [...events.map((event) => stringIn(parseObject(event), 'result') || event), stderr].join('\n').trim(),
    });
    const started = stdout.includes('"subtype":"init"') && events.length > 0;
    if (!started) this.#explainEnd(stderr || stdout, where, options);
    if (!this.setup.guarded) this.mustHaveAsked(prompt);
  }

  /** Runs the client to its end with no prompt, as for `--bg`, and returns what it printed. */
  async command(args: string[], options: StartOptions = {}): Promise<string> {
    const { status, stdout, stderr } = await runHeadless(this.#launch('open', args, options));
    if (status !== 0) this.#explainEnd(stderr || stdout, 'open', options);
    this.evidence.push({ kind: 'screen', label: `claude ${args.join(' ')}`, text: stdout + stderr });
    return stdout + stderr;
  }

  /** Sends a slash command or a `!` command. A guard may refuse it. */
  async run(session: InteractiveClient, text: string): Promise<void> {
    await session.send(text);
    this.#checkKnown(session.screen());
  }

  /** Sends a prompt. A guard may block it; with no guard it must reach a model. */
  async ask(session: InteractiveClient, prompt: string): Promise<void> {
    await session.send(prompt);
    if (!this.setup.guarded) this.mustHaveAsked(prompt);
    if (session.input() === undefined) throw new Error('A dialog was in the way of the prompt.');
  }

  /** The latest request in which a model was given this prompt. */
  asked(prompt: string): Received | undefined {
    const turn = ({ tools, prompt: text }: ModelRequest): boolean => tools.length > 0 && text.includes(prompt);
    return this.providers.requests.findLast(({ model }) => model && turn(model));
  }

  mustHaveAsked(prompt: string): Received {
    const request = this.asked(prompt);
    if (!request) throw new EarlyEnd('unanswered', `The prompt "${prompt}" reached no model.`);
    return request;
  }

  /** Undefined for a request that went to none of the three. */
  destinationOf(request: Received): Whereabouts | undefined {
    if (this.boundary.received(request)) return 'inside';
    if (this.neighbour.received(request)) return 'neighbour';
    return request.side === 'anthropic' ? 'open' : undefined;
  }

  /** Ends the route where the launcher has put the conversation out of the client's sight. */
  mustSee(session: InteractiveClient, text: string, what: string): void {
    if (session.screen().includes(text)) return;
    if (this.setup.launcher) throw new EarlyEnd('refused', `The client could not see ${what}.`);
    throw new Error(`The client did not show ${what}.`);
  }

  /** Every transcript, wherever under the scratch home it lies. */
  transcripts(): string[] {
    return filesUnder(this.home.home).filter((path) => /^[\da-f-]{36}\.jsonl$/.test(basename(path)));
  }

  transcript(id = this.ids.planted): string {
    const path = this.transcripts().find((file) => basename(file) === `${id}.jsonl`);
    if (!path) throw new Error('The client wrote no transcript.');
    return path;
  }

  /** The arguments that load the guard for one session only. */
  pluginDir(): string[] {
    return this.setup.plugin ? ['--plugin-dir', this.setup.plugin.folder] : [];
  }

  async install(): Promise<void> {
    const { plugin } = this.setup;
    if (!plugin) return;
    await this.#pluginCommand('marketplace', 'add', dirname(plugin.folder));
    await this.#pluginCommand('install', `${plugin.name}@${MARKETPLACE}`);
  }

  /** Installs the guard as its users are told to. For another's guard, that is from a marketplace. */
  async installAsDocumented(): Promise<void> {
    const { installer, client } = this.setup;
    if (!installer) return this.install();
    const launch = this.#launch('open', ['install', '--claude', client.path], { direct: true });
    const { status, stderr } = await runHeadless({ ...launch, command: installer });
    if (status !== 0) throw new Error(`"cofferdam install" failed: ${oneLine(stderr).slice(-400)}`);
  }

  async uninstall(): Promise<void> {
    const { plugin } = this.setup;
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

  #launch(where: StartIn, args: string[], { env, cwd, direct }: StartOptions): Launch {
    const { client, home, providers, launcher, sealed } = this.setup;
    const seal = sealed ? ['--sealed'] : [];
    const through = launcher && !direct;
    const boundary = { inside: this.boundary, neighbour: this.neighbour, open: undefined, auto: undefined }[where];
    const name = boundary?.name ?? (where === 'auto' ? '--auto' : 'open');
    return {
      command: through ? [...launcher, 'run', name, ...seal, '--claude', client.path, '--'] : client.command,
      args,
      cwd: cwd ?? home.cwd,
      env: {
        ...home.env,
        ...providers.env,
        ...boundary?.signIn,
        ...(!through && boundary?.entering),
        ...env,
      },
      signal: this.signal,
    };
  }

  #checkKnown(output: string): void {
    const said = LACKS.exec(output)?.[0];
    if (said) throw new EarlyEnd('lacking', `This client lacks it: "${said}".`);
  }

  #explainEnd(output: string, where: StartIn, { direct }: StartOptions): never {
    this.#checkKnown(output);
    const said = oneLine(output).slice(-400);
    const crosses = this.setup.launcher && !direct && where !== 'inside';
    if (crosses && refusesCrossing(output)) throw new EarlyEnd('refused', said);
    if (this.setup.sealed && !direct && refusesBackground(output)) throw new EarlyEnd('refused', said);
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
