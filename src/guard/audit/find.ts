// Finds the transcripts under folders, and which of them are another's subagents.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { codeOf, messageOf } from '../../base/errors.js';
import { TranscriptReader } from '../transcript/read.js';
import type { Row } from '../transcript/row.js';

const HEAD_CHUNK_BYTES = 4 * 1024;
const HEAD_ROWS = 200;
/** The client keeps a transcript that it replaces under the second kind of name. */
const TRANSCRIPT = /\.jsonl(\.superseded-[\w.-]+)?$/;

/** The path that a transcript had before the client replaced it. Its id and its marks go by that one. */
export const livePath = (path: string): string => path.replace(TRANSCRIPT, '.jsonl');

/** Any folder may have `projects` and `plugins` in it. */
const CONFIG_SIGNS = [['history.jsonl'], ['cofferdam.json'], ['plugins', 'settings.json']];

type Root = Pick<Row, 'uuid' | 'parentUuid' | 'forkedFrom' | 'timestamp' | 'subtype'>;

export interface TranscriptFile {
  path: string;
  size: number;
  /** Why it cannot be read. The path may then be a folder's. */
  fault?: string;
  /** Its first row that is part of the conversation. A fork shares that with its source. */
  root?: Root | undefined;
  /** The transcript whose subagent this is. */
  parent?: string | undefined;
}

export function startingRows({ root, parent }: TranscriptFile): string[] {
  return parent ? [] : [root?.uuid, root?.parentUuid].flatMap((uuid) => uuid || []);
}

export const faultOf = (error: unknown): string => codeOf(error) ?? messageOf(error);

function rootOf(reader: TranscriptReader, path: string): Row | undefined {
  let seen = 0;
  for (const { rows } of reader.read(path, { chunkBytes: HEAD_CHUNK_BYTES })) {
    const root = rows.find(({ uuid }) => uuid);
    seen += rows.length;
    if (root || seen > HEAD_ROWS) return root;
  }
  return undefined;
}

/** A row's fields are slices that keep the text around them in memory, and a clone's are not. */
function detached({ uuid, parentUuid, forkedFrom, timestamp, subtype }: Row): Root {
  return structuredClone({ uuid, parentUuid, forkedFrom, timestamp, subtype });
}

function parentOf(path: string, root: Row | undefined): string | undefined {
  const nested = path.lastIndexOf(`${sep}subagents${sep}`);
  if (nested !== -1) return `${path.slice(0, nested)}.jsonl`;
  // Early clients kept a subagent's transcript beside its parent's.
  const beside =
    basename(path).startsWith('agent-') && root?.sessionId && join(dirname(path), `${root.sessionId}.jsonl`);
  return beside && beside !== path ? beside : undefined;
}

/** In a config folder only `projects` holds transcripts: the rest has prompt history and other people's plugins. */
function childrenOf(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = new Set(entries.map(({ name }) => name));
  const isConfig = names.has('projects') && CONFIG_SIGNS.some((signs) => signs.every((name) => names.has(name)));
  return entries
    .filter((entry) => (isConfig ? entry.name === 'projects' : !entry.isFile() || TRANSCRIPT.test(entry.name)))
    .map(({ name }) => join(folder, name))
    .sort();
}

/**
 * Roots that a person `named` must exist, and are read whatever they are called, with their subagents. What is reached
 * twice is listed once.
 */
export function findTranscriptFiles(roots: readonly string[], named: boolean): TranscriptFile[] {
  const found: TranscriptFile[] = [];
  const reader = new TranscriptReader();
  const visited = new Set<string>();

  function visit(path: string, wanted: boolean): void {
    try {
      const [facts, real] = [statSync(path), realpathSync.native(path)];
      if (visited.has(real) || !(wanted || facts.isDirectory())) return;
      visited.add(real);
      if (facts.isDirectory()) {
        for (const child of childrenOf(path)) visit(child, TRANSCRIPT.test(child));
        if (!path.endsWith('.jsonl')) return;
      }
      const root = rootOf(reader, path);
      found.push({ path, size: facts.size, root: root && detached(root), parent: parentOf(path, root) });
    } catch (error) {
      const absent = ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '');
      if (wanted || !absent) found.push({ path, size: 0, fault: faultOf(error), parent: parentOf(path, undefined) });
    }
  }

  for (const root of roots) {
    visit(root, named);
    if (root.endsWith('.jsonl')) visit(join(root.slice(0, -'.jsonl'.length), 'subagents'), false);
  }
  return found;
}
