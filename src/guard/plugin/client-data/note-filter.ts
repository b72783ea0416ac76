import { hasWords } from '../../state/note-lines.js';
import type { ClientData } from './client-data.js';

const NOTE_PATH = /(?:[A-Za-z]:)?[\\/][^\n:"'<>]{1,1000}?\.md\b/g;

/** Keeps only lines known to be this side's, since the client may have cut or tidied the others. */
export async function ownPartOf(clientData: ClientData, path: string, content: string): Promise<string> {
  const view = clientData.session.config.mode === 'block' ? await clientData.viewNote(path) : undefined;
  if (!view) return content;
  return content
    .split('\n')
    .filter((line) => !hasWords(line) || view.shown.has(line.trim()))
    .join('\n');
}

/** For a message in which the client quotes notes by their paths, such as its diff of a file that changed. */
export async function withoutHiddenLines(clientData: ClientData, text: string): Promise<string> {
  if (clientData.session.config.mode === 'warn') return text;
  const paths = [...new Set(text.match(NOTE_PATH))].filter((path) => clientData.layout.isNote(path));
  const hidden = (await Promise.all(paths.map((path) => clientData.viewNote(path)))).flatMap((view) => [
    ...(view?.hidden ?? []),
  ]);
  if (hidden.length === 0) return text;
  return text
    .split('\n')
    .filter((line) => !hidden.some((secret) => line.includes(secret)))
    .join('\n');
}
