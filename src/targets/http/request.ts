// On node:http, since loading `fetch` alone costs about as much as starting Node.
import { type IncomingHttpHeaders, request as plainRequest } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../../base/errors.js';

const MAX_RATE_LIMITS = 5;
const MAX_RETRIES = 2;
const MAX_WAIT_MS = 3_600_000;

export interface Request {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string | undefined;
}

export interface Response {
  status: number;
  headers: IncomingHttpHeaders;
  /** The status line's words, and every header and trailer as it came. */
  envelope: string;
  text: string;
  /** Why `text` is not the whole body. */
  cut?: string;
}

async function decode(bytes: Buffer, headers: IncomingHttpHeaders, maxBytes: number): Promise<string> {
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  let plain = bytes;
  if (encoding !== 'identity' && bytes.length > 0) {
    const zlib = await import('node:zlib');
    plain = (encoding === 'br' ? zlib.brotliDecompressSync : zlib.unzipSync)(bytes, { maxOutputLength: maxBytes });
  }
  const utf16 = /charset="?(utf-16(?:[bl]e)?)/i.exec(headers['content-type'] ?? '')?.[1];
  return utf16 ? new TextDecoder(utf16).decode(plain) : plain.toString().replace(/^\ufeff/, '');
}

/** Rejects only if no response began. A body that was cut short comes back as far as it got. */
async function sendOnce(
  { url, method, headers, body }: Request,
  maxBytes: number,
  signal: AbortSignal,
): Promise<Response> {
  const request = /^https:/i.test(url) ? (await import('node:https')).request : plainRequest;
  const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let began = false;
    const outgoing = request(url, { method, headers: { ...headers, ...length } }, (incoming) => {
      began = true;
      const chunks: Buffer[] = [];
      let size = 0;
      incoming.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) incoming.destroy();
      });
      incoming.on('error', () => {});
      incoming.on('close', () => {
        const broken = incoming.complete ? undefined : 'the connection broke before the reply ended';
        const cut = size > maxBytes ? `the reply is longer than maxReplyBytes (${maxBytes})` : broken;
        const envelope = [incoming.statusMessage, ...incoming.rawHeaders, ...incoming.rawTrailers].join('\n');
        const head = { status: incoming.statusCode ?? 0, headers: incoming.headers, envelope };
        decode(Buffer.concat(chunks), incoming.headers, maxBytes).then(
          (text) => resolve({ ...head, text, cut }),
          (error: unknown) =>
            resolve({ ...head, text: '', cut: `the reply could not be unpacked: ${messageOf(error)}` }),
        );
      });
    });
    // The `signal` option does the same with several listeners more, which shows in a run of many turns.
    const abort = (): void => void outgoing.destroy(new Error('it was stopped'));
    signal.addEventListener('abort', abort);
    outgoing.on('close', () => signal.removeEventListener('abort', abort));
    outgoing.on('error', (error) => {
      // A kept-alive connection that the server had just closed: the request never reached it.
      if (!began && outgoing.reusedSocket && codeOf(error) === 'ECONNRESET') {
        resolve(sendOnce({ url, method, headers, body }, maxBytes, signal));
      } else if (!began)
        reject(new Error(`${new URL(url).origin} gave no response (${codeOf(error) ?? error.message})`));
    });
    outgoing.end(body);
  });
}

/** How long to wait before another try, if there is to be one. */
function retryDelay({ status, headers }: Response, retries: number): number | undefined {
  const allowed = status === 429 ? MAX_RATE_LIMITS : [502, 503, 504, 529].includes(status) ? MAX_RETRIES : 0;
  if (retries >= allowed) return undefined;
  const after = headers['retry-after'] ?? '';
  const asked = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(asked) ? 100 * 2 ** retries : Math.min(Math.max(asked, 0), MAX_WAIT_MS);
}

/** Waits out a rate limit or a passing outage. The responses that were retried come back too, to be searched. */
export async function send(
  request: Request,
  maxBytes: number,
  signal: AbortSignal,
): Promise<Response & { retried: Response[] }> {
  const retried: Response[] = [];
  for (;;) {
    const response = await sendOnce(request, maxBytes, signal).catch((error: unknown): Response => {
      if (retried.length === 0) throw error;
      return { status: 0, headers: {}, envelope: '', text: '', cut: messageOf(error) };
    });
    const delay = retryDelay(response, retried.length);
    if (delay === undefined || !(await sleep(delay, true, { signal }).catch(() => false)))
      return { ...response, retried };
    retried.push(response);
  }
}

/** Why a response is no answer, if it is none. */
export function faultOf({ status, headers, text, cut }: Response): string | undefined {
  if (status < 300) return cut;
  const detail =
    status < 400 ? `a redirect to ${headers.location}` : text.length > 300 ? 'with a long body' : text.trim();
  return `HTTP ${status} ${detail}`.trim();
}
