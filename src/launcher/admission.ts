// Whether a launch may go ahead, and which conversations come along. The decision itself is the guard's.
import { CofferdamError } from '../base/errors.js';
import { count, shellQuote } from '../base/text.js';
import { decide, foreignLabels, type History, type Objection } from '../boundary/decide.js';
import { explain } from '../boundary/explain.js';
import { keyOf, type Label, labelOf, settle } from '../boundary/label.js';
import { readHistory } from '../state/history.js';
import { appendLog } from '../state/log.js';
import { addMark, readMarks } from '../state/marks.js';
import { viewNote } from '../state/written.js';
import type { ClientArguments } from './client-arguments.js';
import { conversationsIn, findNamed, memoryIn, newestFirst, type Stored } from './conversations.js';
import type { Destination } from './destination.js';
import { type Moving, moveConversations, openSessions } from './move.js';
import { repositoryOf } from './repository.js';

export interface Person {
  say(note: string): void;
  /** Undefined when nobody is at a terminal to answer. */
  confirm: ((question: string) => Promise<boolean>) | undefined;
}

const NEW: History = { labels: [], unknownOrigin: false };
/** How far back `--continue` looks for a conversation of this boundary in the default folder. */
const RECENT = 20;
const MAX_STEPS_NAMED = 5;

export class Admission {
  constructor(
    private readonly to: Destination,
    private readonly person: Person,
  ) {}

  /** Throws when the working folder or the resumed conversation belongs elsewhere. Returns the one to resume. */
  async check({ resume }: ClientArguments): Promise<Moving | undefined> {
    const { folders, folder, boundaryFolders, cwds } = this.to;
    const searched = [...new Set([folder, folders.config, ...boundaryFolders.map(({ path }) => path)])];
    const stored =
      resume?.kind === 'latest'
        ? await this.latest()
        : resume && (await findNamed(folders.state, resume, searched, cwds[0]));
    let resumed = stored && (await this.witnessed(stored));
    const objection = this.objectionTo(resumed?.history ?? NEW);
    if (stored && objection?.kind === 'unadopted' && (await this.adopted(stored, objection))) {
      resumed = await this.witnessed(stored);
    }
    await this.uphold(this.objectionTo(resumed?.history ?? NEW), stored?.sessionId ?? '');
    return resumed;
  }

  /** With no plugin, nothing would stop the client's own `/resume` from opening one of these. */
  async checkPluginOff(modes: readonly string[]): Promise<void> {
    if (modes.length === 0) return;
    const { place, config, folders } = this.to;
    const off = `${modes.join(' and ')} would turn the guard off`;
    if (place.boundary) return this.person.say(`${off}: only the config folder keeps this boundary apart.`);
    const labelled = await this.inDefaultFolder((history) => foreignLabels(history.labels, place, config).length > 0);
    if (labelled.length === 0) return this.checkMemory(off);
    const steps = labelled.map(({ stored, history }) => {
      const [label, second] = settle(history.labels, config);
      const step = label && !second ? `run ${label.name} --move-in` : `release ${shellQuote(stored.sessionId)}`;
      return `\`cofferdam ${step}\``;
    });
    this.refuse(
      `${off}, and ${folders.config} holds ${count(labelled.length, 'labelled conversation')}.`,
      `First run ${[...new Set(steps)].slice(0, MAX_STEPS_NAMED).join(' and ')}.`,
    );
  }

  /** Auto memory serves a whole project, so it stays behind when conversations move. Only the guard hides its lines. */
  private async checkMemory(off: string): Promise<void> {
    const { place, config, folders, cwds } = this.to;
    const isForeign = (label: Label): boolean => foreignLabels([label], place, config).length > 0;
    for (const path of memoryIn(folders.config, [cwds[0], repositoryOf(cwds[0]) ?? cwds[0]])) {
      const view = await viewNote(folders.state, path, isForeign);
      if (!view) continue;
      return this.refuse(
        `${off}, and ${path} holds ${count(view.hidden.size, 'line')} written inside a boundary.`,
        'Move that file away or take those lines out, or leave the guard on.',
      );
    }
  }

  /** Moves a resumed conversation to the folder that the client will use. Returns its new path. */
  async bring({ stored, history }: Moving): Promise<string | undefined> {
    const { folder, folders, place } = this.to;
    if (stored.folder === undefined || stored.folder === folder || this.objectionTo(history)) return undefined;
    const pid = openSessions(stored.folder).get(stored.sessionId);
    if (pid)
      throw new CofferdamError(`That conversation is open in process ${pid}.`, 'Exit it there, and run this again.');
    const [path] = await moveConversations(folders.state, [{ stored, history }], stored.folder, folder);
    if (place.boundary) await addMark(folders.state, { ...stored, transcript: path }, labelOf(place.boundary));
    this.person.say(`Moved conversation ${stored.sessionId} into ${folder}.`);
    return path;
  }

  /** Asks about this boundary's other conversations. Unless `thorough`, only marks are read, which is quick. */
  async offerRest(thorough: boolean): Promise<void> {
    const { folders, name } = this.to;
    const rest = await this.inDefaultFolder((history) => this.belongs(history), !thorough, true);
    if (rest.length === 0) return;
    const fact = `${folders.config} still holds ${count(rest.length, 'conversation')} of "${name}".`;
    if (await this.person.confirm?.(`${fact} Move ${rest.length === 1 ? 'it' : 'them'} in?`)) await this.move(rest);
    else this.person.say(`${fact} To move them in: cofferdam run ${name} --move-in`);
  }

  async moveRest(): Promise<void> {
    await this.move(await this.inDefaultFolder((history) => this.belongs(history)));
  }

  private async move(all: readonly Moving[]): Promise<void> {
    const { folders, folder } = this.to;
    const running = openSessions(folders.config);
    const closed = all.filter(({ stored }) => !running.has(stored.sessionId));
    await moveConversations(folders.state, closed, folders.config, folder);
    this.person.say(`Moved ${count(closed.length, 'conversation')} into ${folder}.`);
    if (closed.length < all.length) this.person.say(`Left ${all.length - closed.length} that a client has open.`);
  }

  private async witnessed(stored: Stored): Promise<Moving> {
    return { stored, history: await readHistory(this.to.folders.state, stored) };
  }

  private objectionTo(history: History): Objection | undefined {
    return decide(history, this.to.place, this.to.cwds, this.to.config);
  }

  private belongs({ labels }: Pick<History, 'labels'>): boolean {
    return labels.length > 0 && foreignLabels(labels, this.to.place, this.to.config).length === 0;
  }

  /** An offer is a courtesy, so it passes over what it cannot read. A refusal must not. */
  private async inDefaultFolder(
    wanted: (history: History) => boolean,
    markedOnly = false,
    lenient = false,
  ): Promise<Moving[]> {
    const { state, config } = this.to.folders;
    const found: Moving[] = [];
    for (const stored of conversationsIn(config)) {
      try {
        if (markedOnly && (await readMarks(state, { sessionId: stored.sessionId })).labels.length === 0) continue;
        const moving = await this.witnessed(stored);
        if (wanted(moving.history)) found.push(moving);
      } catch (error) {
        if (!lenient) throw error;
      }
    }
    return found;
  }

  /** What `--continue` means: the newest here, or a newer one of this boundary that lies in the default folder. */
  private async latest(): Promise<Stored | undefined> {
    const { folder, folders, cwds } = this.to;
    const all = [...new Set([folder, folders.config])].flatMap((each) => conversationsIn(each, cwds[0]));
    const sorted = newestFirst(all);
    for (const stored of sorted.slice(0, RECENT)) {
      if (stored.folder === folder || this.belongs((await this.witnessed(stored)).history)) return stored;
    }
    return sorted.find((stored) => stored.folder === folder);
  }

  private async adopted(stored: Stored, objection: Extract<Objection, { kind: 'unadopted' }>): Promise<boolean> {
    const { folders, place, config, name } = this.to;
    const { why } = explain(objection, place, stored.sessionId, config);
    if (!(await this.person.confirm?.(`${why} Does it belong to "${name}"?`))) return false;
    await addMark(folders.state, stored, labelOf(objection.boundary));
    await appendLog(folders.state, {
      event: 'adoption',
      session: stored.sessionId,
      from: [keyOf(objection.label)],
      to: name,
    });
    return true;
  }

  private async uphold(objection: Objection | undefined, session: string): Promise<void> {
    if (!objection) return;
    const { folders, place, config, name } = this.to;
    const { why, next } = explain(objection, place, session, config);
    // In warn-only mode the guard logs the crossing when it happens.
    if (config.mode === 'block') {
      await appendLog(folders.state, { event: 'block', session, cause: objection.kind, to: name }).catch(() => {});
    }
    this.refuse(why, next.replace('exit and run', 'run'));
  }

  private refuse(why: string, next: string): void {
    if (this.to.config.mode === 'block') throw new CofferdamError(why, next);
    this.person.say(`Warning: ${why} ${next}`);
  }
}
