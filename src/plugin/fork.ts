// A fork has no transcript until its first turn, and the client does not name its source. This finds the source.
import { CofferdamError } from '../base/errors.js';
import { distinct } from '../boundary/label.js';
import { folderOf, resolvePath } from '../boundary/path.js';
import { type Files, MAX_READ_BYTES } from '../state/files.js';
import { readHistory, type Witnessed } from '../state/history.js';
import { conversationAt, findTranscripts, projectsIn, transcriptsIn } from '../state/transcripts.js';
import type { Surroundings } from './guard.js';

const TAIL_BYTES = 1024 * 1024;
/** Reads overlap by this much, so that no id is cut in two. */
const OVERLAP_BYTES = 128;

export function sourceNotFound(): CofferdamError {
  return new CofferdamError(
    'This is a fork, and its source was not found.',
    'Resume the conversation once without forking it.',
  );
}

/** The transcripts that `--resume` names on the client's command line. Only Linux shows that. */
export async function namedSources({ state, project }: Surroundings, pid: string | undefined): Promise<string[]> {
  const bytes = pid ? await state.files.read(`/proc/${pid}/cmdline`).catch(() => undefined) : undefined;
  const named = /\0(?:-r|--resume)[\0=]([^\0]+)/.exec(new TextDecoder().decode(bytes))?.[1] ?? '';
  if (named.endsWith('.jsonl')) return [resolvePath(named, project, state.home)];
  return /^[\da-f-]{36}$/i.test(named) ? findTranscripts(state, named) : [];
}

/** How many messages follow the newest of these rows in the last `length` bytes of a file; undefined if none is there. */
async function messagesAfter(
  files: Files,
  path: string,
  uuids: readonly string[],
  length: number,
): Promise<number | undefined> {
  const size = (await files.stat(path))?.size ?? 0;
  const first = Math.max(0, size - length);
  let later = 0;
  for (let end = size; end > first; ) {
    const start = Math.max(first, end - MAX_READ_BYTES);
    const text = new TextDecoder().decode(await files.read(path, start, end - start));
    const found = Math.max(...uuids.map((uuid) => text.lastIndexOf(`"uuid":"${uuid}"`)));
    later += text.slice(Math.max(found, 0)).match(/"type":"(user|assistant)"/g)?.length ?? 0;
    if (found >= 0) return later;
    end = start === first ? first : start + OVERLAP_BYTES;
  }
  return undefined;
}

/** Forks keep their rows' ids. Of the files that hold these rows, the source is the one that ends with them. */
export async function sourcesHolding(
  { state, conversation }: Surroundings,
  uuids: readonly string[],
): Promise<string[]> {
  const { files } = state;
  const own = conversation.transcript ? [folderOf(conversation.transcript)] : [];
  const others = (await projectsIn(files, state.clientFolder)).filter((project) => !own.includes(project));
  for (const [projects, length] of [
    [own, TAIL_BYTES],
    [others, TAIL_BYTES],
    [own, Infinity],
  ] as const) {
    const found = new Map<string, number>();
    for (const path of (await Promise.all(projects.map((project) => transcriptsIn(files, project)))).flat()) {
      const later = await messagesAfter(files, path, uuids, length);
      if (later !== undefined) found.set(path, later);
    }
    const fewest = Math.min(...found.values());
    if (found.size > 0) return [...found.keys()].filter((path) => found.get(path) === fewest);
  }
  return [];
}

/** All that any of the possible sources had. A release counts only where there is one source. */
export async function historyOfSources({ state }: Surroundings, sources: readonly string[]): Promise<Witnessed> {
  const all = await Promise.all(sources.map((path) => readHistory(state, conversationAt(path))));
  if (all.length === 1 && all[0]) return all[0];
  const labels = distinct(all.flatMap((history) => history.labels));
  const unknownOrigin = all.some((history) => history.unknownOrigin);
  return { labels, unknownOrigin, everLabelled: labels, releases: [], saved: true, used: true };
}
