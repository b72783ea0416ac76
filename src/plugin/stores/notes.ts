// Takes another boundary's lines out of the notes that the client shows to the model.
import { hasWords } from '../../state/written.js';
import type { Stores } from './stores.js';

const NOTE_PATH = /(?:[A-Za-z]:)?[\\/][^\n:"'<>]{1,1000}?\.md\b/g;

/** Keeps only lines known to be this side's, since the client may have cut or tidied the others. */
export async function ownPartOf(stores: Stores, path: string, content: string): Promise<string> {
  const view = stores.session.config.mode === 'block' ? await stores.viewNote(path) : undefined;
  if (!view) return content;
  return content
    .split('\n')
    .filter((line) => !hasWords(line) || view.shown.has(line.trim()))
    .join('\n');
}

/** For a message in which the client quotes notes by their paths, such as its diff of a file that changed. */
export async function withoutHiddenLines(stores: Stores, text: string): Promise<string> {
  if (stores.session.config.mode === 'warn') return text;
  const paths = [...new Set(text.match(NOTE_PATH))].filter((path) => stores.isNote(path));
  const hidden = (await Promise.all(paths.map((path) => stores.viewNote(path)))).flatMap((view) => [
    ...(view?.hidden ?? []),
  ]);
  if (hidden.length === 0) return text;
  return text
    .split('\n')
    .filter((line) => !hidden.some((secret) => line.includes(secret)))
    .join('\n');
}
