// A fork has no transcript until its first turn, and the client does not name its source. This finds the source.

import { CofferdamError } from '../../base/errors.js';
import type { GuardConfig } from '../policy/config.js';
import { distinctLabels } from '../policy/label.js';
import { folderOf, resolvePath } from '../policy/path.js';
import { type Files, MAX_READ_BYTES } from '../state/files.js';
import { type FullHistory, readHistory } from '../state/history.js';
import { conversationAt, findTranscripts, projectsIn, transcriptsIn } from '../state/transcripts.js';
import type { HookContext } from './hook-context.js';

const TAIL_BYTES = 1024 * 1024;
/** Reads overlap by this much, so that no id is cut in two. */
const OVERLAP_BYTES = 128;

export function sourceNotFound(): CofferdamError {
  return new CofferdamError(
    'This is a fork, and its source was not found.',
    'Resume the conversation once without forking it.',
  );
}

/** The transcripts that `--resume` names on the client's command line. */
export async function namedSources({ state, project }: HookContext, commandLine: string): Promise<string[]> {
  const [, id, file] = /\s(?:-r|--resume)[\s=](?:([\da-f-]{36})(?=\s|$)|(.+?\.jsonl))/i.exec(commandLine) ?? [];
  if (id) return findTranscripts(state, id);
  const path = file && resolvePath(file, project, state.home);
  return path && (await state.files.stat(path).catch(() => undefined)) ? [path] : [];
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
  context: HookContext,
  uuids: readonly string[],
  commandLine: string,
): Promise<string[]> {
  const { files, clientFolder } = context.state;
  const { transcript } = context.conversation;
  const inProject = async (): Promise<string[]> => (transcript ? transcriptsIn(files, folderOf(transcript)) : []);
  const anywhere = async (): Promise<string[]> =>
    (await Promise.all((await projectsIn(files, clientFolder)).map((project) => transcriptsIn(files, project)))).flat();
  const passes = [
    [() => namedSources(context, commandLine), Infinity],
    [inProject, TAIL_BYTES],
    [anywhere, TAIL_BYTES],
    [inProject, Infinity],
  ] as const;
  for (const [candidates, length] of passes) {
    const found = new Map<string, number>();
    for (const path of await candidates()) {
      const later = await messagesAfter(files, path, uuids, length);
      if (later !== undefined) found.set(path, later);
    }
    const fewest = Math.min(...found.values());
    if (found.size > 0) return [...found.keys()].filter((path) => found.get(path) === fewest);
  }
  return [];
}

/** All that any of the possible sources had. A release counts only where there is one source. */
export async function historyOfSources(
  { state }: HookContext,
  sources: readonly string[],
  config?: GuardConfig,
): Promise<FullHistory> {
  const all = await Promise.all(sources.map((path) => readHistory(state, conversationAt(path), { config })));
  if (all.length === 1 && all[0]) return all[0];
  const labels = distinctLabels(all.flatMap((history) => history.labels));
  const unknownOrigin = all.some((history) => history.unknownOrigin);
  const relayed = all.flatMap((history) => history.relayed ?? []);
  const endpoints = all.flatMap((history) => history.endpoints ?? []);
  return {
    labels,
    unknownOrigin,
    relayed,
    endpoints,
    everLabelled: labels,
    releases: [],
    marked: [],
    saved: true,
    used: true,
  };
}
