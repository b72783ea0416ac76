// Where the client keeps what conversations leave behind.

import { below } from '../../policy/path.js';
import { boundaryFolders } from '../../state/transcripts.js';
import type { GuardedSession } from '../session.js';
import { parseGlob } from '../shell/glob.js';

const NOTES = /^(projects\/[^/]+\/memory|plans|agent-memory)(\/|$)/;
/** Where conversations leave text. The rest of the config folder, such as skills and plugins, is the user's own. */
const CONVERSATION_DATA =
  /^(projects|plans|agent-memory|file-history|tasks|todos|debug|usage-data|paste-cache|history\.jsonl)(\/|$)/;

export class DataLayout {
  private readonly clientFolders: string[];

  /** `noteFolders` are where settings have moved the auto memory. */
  constructor(
    private readonly session: GuardedSession,
    private readonly noteFolders: readonly string[] = [],
  ) {
    const { state, conversation } = session;
    const byTranscript = conversation.transcript?.match(/^(.*)[\\/]projects[\\/][^\\/]+[\\/][^\\/]+$/)?.[1];
    this.clientFolders = [
      ...new Set([state.clientFolder, byTranscript ?? state.clientFolder, `${state.home}/.claude`]),
    ];
  }

  /** The path below whichever config folder holds it. */
  inClientFolder(path: string): string | undefined {
    const inBoundary = below(boundaryFolders(this.session.state), path)?.replace(/^[^/]*\/?/, '');
    return inBoundary ?? this.clientFolders.map((folder) => below(folder, path)).find((rest) => rest !== undefined);
  }

  isNote(path: string): boolean {
    return (
      NOTES.test(this.inClientFolder(path) ?? '') ||
      this.noteFolders.some((folder) => below(folder, path) !== undefined)
    );
  }

  /** Every file of conversation data at or below a path, which may have wildcards. */
  async filesAt(pattern: string): Promise<string[]> {
    const { files } = this.session.state;
    if (this.inClientFolder(pattern) === undefined && !this.isNote(pattern)) return [];
    // A file's own name may have a bracket in it.
    const exists = await files.stat(pattern).catch(() => undefined);
    const glob = exists ? undefined : parseGlob(pattern);
    const walk = async (path: string, kind?: string): Promise<string[]> => {
      const rest = this.inClientFolder(path);
      if (rest !== '' && !CONVERSATION_DATA.test(rest ?? '') && !this.isNote(path)) return [];
      if (kind === 'file') return glob?.covers(path) === false ? [] : [path];
      if (kind !== 'dir') return [];
      const entries = await files.list(path);
      const found = await Promise.all(entries.map((entry) => walk(`${path}/${entry.name}`, entry.kind)));
      return found.flat();
    };
    const start = glob?.folder ?? pattern;
    return walk(start, (await files.stat(start).catch(() => undefined))?.kind);
  }
}
