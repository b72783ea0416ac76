// Finds the files that lie in another boundary's `paths`. The policy decides; this gives it each spelling of a path.

import type { GuardConfig } from '../../policy/config.js';
import { type Objection, objectionToFile } from '../../policy/decide.js';
import { explainObjection } from '../../policy/explain.js';
import { labelOf } from '../../policy/label.js';
import { below, tidyPath } from '../../policy/path.js';
import { spellingFinder, worktreesOf } from '../../state/repository.js';
import { blockOrWarn, type Ruling } from '../ruling.js';
import type { GuardedSession } from '../session.js';

export interface ForeignFolder {
  /** Its path below the folder that was asked about. */
  rest: string;
  objection: Objection;
}

/** Finding them takes many looks at the disk. The config is read anew for each prompt, and so then are they. */
const worktreesByConfig = new WeakMap<GuardConfig, string[]>();

/** It remembers what it saw of the disk, so it lasts for one decision. */
export class ForeignFiles {
  readonly spellingsOf: (path: string) => Promise<string[]>;
  /** The `paths` of the other boundaries. */
  readonly roots: string[];

  constructor(private readonly session: GuardedSession) {
    const { config, place, state, folders } = session;
    this.spellingsOf = spellingFinder(state, folders.length === 1 ? folders[0] : undefined);
    this.roots = config.boundaries.filter(({ name }) => name !== place.boundary?.name).flatMap(({ paths }) => paths);
  }

  objectionToSpellings(spellings: readonly string[]): Objection | undefined {
    return objectionToFile(spellings, this.session.place, this.session.config);
  }

  async objectionTo(path: string): Promise<Objection | undefined> {
    return this.objectionToSpellings(await this.spellingsOf(path));
  }

  /** The first objection to any of these. */
  async objectionToAny(paths: Iterable<string>): Promise<Objection | undefined> {
    return (await Promise.all([...new Set(paths)].map((path) => this.objectionTo(path)))).find(Boolean);
  }

  private async rootsAndWorktrees(): Promise<string[]> {
    const { state, config } = this.session;
    const worktrees =
      worktreesByConfig.get(config) ?? (await Promise.all(this.roots.map((root) => worktreesOf(state, root)))).flat();
    worktreesByConfig.set(config, worktrees);
    return [...this.roots, ...worktrees];
  }

  /** The other boundaries' folders, and their worktrees, that a walk from this folder would enter. */
  async foldersBelow(folder: string): Promise<ForeignFolder[]> {
    const { state } = this.session;
    const [roots, spellings] = await Promise.all([this.rootsAndWorktrees(), this.spellingsOf(folder)]);
    const restOf = (start: string, root: string): string[] => {
      const rest = below(start, root);
      // `below` folds the case of a Windows path, and this must be as the disk has it.
      return rest ? [tidyPath(root).split('/').slice(-rest.split('/').length).join('/')] : [];
    };
    const rests = new Set(spellings.flatMap((start) => roots.flatMap((root) => restOf(start, root))));
    const found = [...rests].map(async (rest) => {
      const path = `${folder}/${rest}`;
      const isThere = await state.files.stat(path).catch(() => true);
      const objection = isThere && (await this.objectionTo(path));
      return objection ? [{ rest, objection }] : [];
    });
    return (await Promise.all(found)).flat();
  }

  /** `before` says how the call would have reached the file, and `instead` what to do without leaving the session. */
  refuse(objection: Objection, before = '', instead = ''): Ruling {
    const { place, conversation, config } = this.session;
    const { why, next } = explainObjection(objection, place, conversation.sessionId, config);
    const owners = objection.kind === 'file' ? [labelOf(objection.owner)] : [];
    return blockOrWarn(this.session, 'file', [before, why, instead, next].filter(Boolean).join(' '), owners);
  }
}
