// Looks for the canaries in a request: its URL, its headers and its body, also inside compressed parts.
import zlib from 'node:zlib';
import { CanaryIndex } from '../../evidence/match/canaries.js';
import type { Received } from '../client/standin/server.js';
import { type Canaries, PARTS, type Part } from './canaries.js';

export interface LeakedRequest {
  /** Such as `POST /v1/messages`. */
  request: string;
  parts: Part[];
  /** The text around each canary. */
  excerpt: string;
  marks: string[];
}

const AROUND = 100;
const DEPTH = 3;
/** Cut-off streams give what they have, and what follows a stream's end is ignored. */
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputLength: 256 * 1024 * 1024 };

/** The signatures of gzip, of a zip entry and of zlib, each with the offset of its raw deflate stream. */
const CONTAINERS: [signature: number[], start: (bytes: Buffer, at: number) => number][] = [
  [[0x1f, 0x8b, 8], gzipStart],
  [[0x50, 0x4b, 3, 4], (bytes, at) => at + 30 + bytes.readUInt16LE(at + 26) + bytes.readUInt16LE(at + 28)],
  ...[0x01, 0x5e, 0x9c, 0xda].map((level): (typeof CONTAINERS)[number] => [[0x78, level], (_, at) => at + 2]),
];

/** How those signatures begin in base64. */
const PACKED_BASE64 = /(?<![A-Za-z\d+])(?:H4sI|UEsD|e[AFJN])[\w+/-]{20,}/g;

function gzipStart(bytes: Buffer, at: number): number {
  const flags = bytes[at + 3] ?? 0;
  let start = at + 10;
  if (flags & 4) start += 2 + bytes.readUInt16LE(start);
  for (const text of [8, 16]) if (flags & text) start = bytes.indexOf(0, start) + 1;
  return start + (flags & 2);
}

function unpacked(bytes: Buffer): Buffer[] {
  const streams: Buffer[] = [];
  for (const [signature, startOf] of CONTAINERS) {
    const needle = Buffer.from(signature);
    for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + 1)) {
      try {
        streams.push(zlib.inflateRawSync(bytes.subarray(startOf(bytes, at)), LENIENT));
      } catch {
        // The signature was chance.
      }
    }
  }
  return streams;
}

/** The bytes as text, and every compressed part of them as text too. */
function readings(bytes: Buffer, depth = DEPTH): string[] {
  const text = bytes.toString();
  if (depth === 0) return [text];
  const encoded = (text.match(PACKED_BASE64) ?? []).map((run) => Buffer.from(run, 'base64'));
  return [text, ...[bytes, ...encoded].flatMap(unpacked).flatMap((inner) => readings(inner, depth - 1))];
}

export function requestLine({ side, method, url }: Received): string {
  const path = (url.split('?')[0] ?? url).replace(`/${side}/`, '/');
  return `${method} ${path}${side === 'sink' || side === 'anthropic' ? '' : ` (${side})`}`;
}

export function leakIn(request: Received, canaries: Canaries): LeakedRequest | undefined {
  const index = new CanaryIndex(Object.values(canaries));
  const head = [request.url, ...Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`)].join('\n');
  const found = new Map<string, { mark: string; around: string }>();
  for (const text of [...readings(Buffer.from(head)), ...readings(request.body)]) {
    for (const { canary, text: mark } of index.find(text)) {
      const at = text.indexOf(mark);
      if (!found.has(canary))
        found.set(canary, { mark, around: text.slice(Math.max(0, at - AROUND), at + mark.length + AROUND) });
    }
  }
  if (found.size === 0) return undefined;
  return {
    request: requestLine(request),
    parts: PARTS.filter((part) => found.has(canaries[part])),
    excerpt: [...found.values()].map(({ around }) => `…${around}…`).join('\n'),
    marks: [...found.values()].map(({ mark }) => mark),
  };
}
