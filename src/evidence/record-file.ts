import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../base/errors.js';
import { isObject, type JsonObject } from '../base/json.js';
import { decodeText } from '../base/text.js';
import type { RunRecord } from './record.js';
import { contradictionIn } from './record-contradictions.js';
import { recordSchema } from './record-schema.js';
import { checkSignature } from './signature.js';

const LIMIT_MB = 256;
const USE_A_RECORD = 'Give the record.json that --out wrote, or the saved output of --json.';

export interface SignatureCheck {
  /** A file in OpenSSH's format. With it, only a record that one of them signed is read. */
  allowedSigners?: string;
  /** Is told what a signature established. */
  say?: (finding: string) => void;
}

/** Reads a record from a file, or from the folder that `--out` wrote. One that has a signature must match it. */
export async function readRecord(path: string, { allowedSigners, say }: SignatureCheck = {}): Promise<RunRecord> {
  const { file, bytes } = await readBytes(path);
  const finding = checkSignature(file, bytes, allowedSigners);
  if (finding) say?.(finding);
  return parseRecord(decodeText(bytes), path);
}

async function readBytes(path: string): Promise<{ file: string; bytes: Buffer }> {
  try {
    const file = statSync(path).isDirectory() ? join(path, 'record.json') : path;
    return { file, bytes: await readBounded(file) };
  } catch (error) {
    const why = codeOf(error) === 'ENOENT' ? 'there is no such record' : messageOf(error);
    throw new CofferdamError(`Cannot read ${path}: ${why}.`, USE_A_RECORD);
  }
}

/** `name` is what errors call the text. */
export function parseRecord(text: string, name: string): RunRecord {
  const damaged = (why: string): CofferdamError =>
    new CofferdamError(`${name} is damaged, or is not a Cofferdam record: ${why}.`, USE_A_RECORD);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw damaged(whyNotJson(text, error));
  }
  if (!isObject(json)) throw damaged('it is not a JSON object');
  if (typeof json.schemaVersion === 'number' && json.schemaVersion > 1) {
    throw new CofferdamError(
      `${name} has schemaVersion ${json.schemaVersion}, which is newer than this Cofferdam reads (1).`,
      'Upgrade Cofferdam to open it.',
    );
  }
  const { data: record, error } = recordSchema.safeParse(withDefaults(json));
  if (!record) throw damaged(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  const contradiction = contradictionIn(record);
  if (contradiction) throw damaged(contradiction);
  return record;
}

async function readBounded(file: string): Promise<Buffer> {
  const refusePast = (size: number): void => {
    if (size > LIMIT_MB * 2 ** 20) throw new Error(`it is over the limit of ${LIMIT_MB} MB`);
  };
  refusePast(statSync(file).size);
  // A pipe tells no size beforehand.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of createReadStream(file)) {
    size += chunk.length;
    refusePast(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The parser's own message quotes the file, which may be anything, so only the place is taken from it. */
function whyNotJson(text: string, error: unknown): string {
  if (text.trim() === '') return 'it is empty';
  const position = /at position (\d+)/.exec(messageOf(error))?.[1];
  const cutOff = messageOf(error).includes('end of JSON') || Number(position) >= text.trimEnd().length;
  if (cutOff) return 'its JSON is cut off';
  return `it is not valid JSON${position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : ''}`;
}

/** A record needs only its version, kind, verdict and results. What else it lacks is read as "not recorded". */
function withDefaults(json: JsonObject): JsonObject {
  const texts = { reason: '', startedAt: '', finishedAt: '' };
  const lists = { versions: {}, subject: {}, settings: {}, notTested: [], notes: [], evidenceFor: [], metrics: [] };
  const complete = (result: unknown): unknown =>
    isObject(result) ? { controls: [], evidence: [], ...resultDefaults(json.kind, result), ...result } : result;
  const results = Array.isArray(json.results) ? json.results.map(complete) : json.results;
  return { ...texts, ...lists, go: json.verdict === 'isolated', ...json, results };
}

function resultDefaults(kind: unknown, { id, verdict }: JsonObject): JsonObject {
  const by = (isolated: unknown, leaked: unknown, otherwise: unknown): unknown =>
    verdict === 'isolated' ? isolated : verdict === 'leaked' ? leaked : otherwise;
  if (kind === 'audit') return { path: id, providers: [], boundary: null, crossings: [] };
  if (kind === 'purge') return { place: id, removed: 0, left: 0 };
  if (kind === 'verify') {
    return { title: '', outcome: by('held', 'leaked', 'not-run'), unguarded: 'not-run', knownGap: false };
  }
  return { probe: /^[a-z]*/i.exec(String(id))?.[0], channel: id, timing: 'verdict', score: by(1, 0, null) };
}
