// The two ends of a transcript, which tell what it is about at the same cost whatever its length.
import { closeSync, fstatSync, readSync } from 'node:fs';
import { type JsonObject, parseObject, stringIn } from '../../base/json.js';
import { decodeText } from '../../base/text.js';
import { openTranscript } from './read.js';
import { toolUseIn } from './tool-use.js';

/** The client repeats a conversation's title within this much of the end, for its own picker. */
const WINDOW_BYTES = 64 * 1024;
const MAX_TITLE_LENGTH = 100;
const NEWLINE = 0x0a;

export interface TranscriptEnds {
  /** Whole lines in UTF-8: all of a short file, or else its start and its end. */
  lines: Buffer;
  isWhole: boolean;
  modified: Date;
}

export interface Overview {
  /** The name that it was given, or else its first prompt. This is conversation text. */
  title: string | undefined;
  /** Of its latest row. */
  date: string;
  /** The working folder in which it began, and the one in which it ended if that is another. */
  folders: string[];
}

const isUtf16 = (bytes: Buffer): boolean => ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));

/** Throws the system's error when it cannot be read. */
export function readEnds(path: string): TranscriptEnds {
  const file = openTranscript(path);
  try {
    const { size, mtime: modified } = fstatSync(file);
    const read = (offset: number, length: number): Buffer => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
    };
    const isWhole = size <= 2 * WINDOW_BYTES;
    const first = read(0, isWhole ? size : WINDOW_BYTES);
    const mark = isUtf16(first) ? first.subarray(0, 2) : undefined;
    const head = mark ? Buffer.from(decodeText(first)) : first;
    if (isWhole) return { lines: head, isWhole, modified };

    const last = read(size - WINDOW_BYTES, WINDOW_BYTES);
    const tail = mark ? Buffer.from(decodeText(Buffer.concat([mark, last]))) : last;
    const afterCut = tail.indexOf(NEWLINE) + 1 || tail.length;
    const lines = Buffer.concat([head.subarray(0, head.lastIndexOf(NEWLINE) + 1), tail.subarray(afterCut)]);
    return { lines, isWhole, modified };
  } finally {
    closeSync(file);
  }
}

/** What `pick` makes of the first or the last record that suits it. Only lines that hold `word` are parsed. */
function findIn(
  lines: Buffer,
  end: 'first' | 'last',
  word: string,
  pick: (record: JsonObject) => string | undefined = (record) => stringIn(record, word),
): string | undefined {
  const quoted = `"${word}"`;
  for (let rest = lines; ; ) {
    const at = end === 'first' ? rest.indexOf(quoted) : rest.lastIndexOf(quoted);
    if (at === -1) return undefined;
    const [start, stop] = [rest.lastIndexOf(NEWLINE, at) + 1, rest.indexOf(NEWLINE, at) + 1 || rest.length];
    const record = parseObject(rest.toString('utf8', start, stop).trim());
    const value = record && pick(record);
    if (value) return value;
    rest = end === 'first' ? rest.subarray(stop) : rest.subarray(0, start);
  }
}

/** The client writes commands, their output and its own notes as the user's rows too, each in a tag. */
function promptIn(record: JsonObject): string | undefined {
  if (record.isMeta || record.isCompactSummary) return undefined;
  return toolUseIn(record)
    .typed.replace(/^(\s*<([a-z][\w-]*)>.*?<\/\2>)+/s, '')
    .trim();
}

function titleIn(lines: Buffer): string | undefined {
  const title =
    findIn(lines, 'last', 'customTitle') ??
    findIn(lines, 'last', 'aiTitle') ??
    findIn(lines, 'first', 'user', promptIn) ??
    findIn(lines, 'last', 'lastPrompt');
  if (!title || title.length <= MAX_TITLE_LENGTH) return title;
  // Taken apart, so that no letter is cut in two and the title keeps no hold of a long prompt.
  return `${[...title.slice(0, MAX_TITLE_LENGTH)].slice(0, -1).join('')}…`;
}

export function overviewOf({ lines, modified }: TranscriptEnds): Overview {
  const time = Date.parse(findIn(lines, 'last', 'timestamp') ?? '');
  return {
    title: titleIn(lines),
    date: (Number.isNaN(time) ? modified : new Date(time)).toISOString(),
    folders: [...new Set([findIn(lines, 'first', 'cwd') ?? [], findIn(lines, 'last', 'cwd') ?? []].flat())],
  };
}
