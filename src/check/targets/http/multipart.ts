import { randomUUID } from 'node:crypto';
import { valueAt } from './pointer.js';

/** As browsers escape a name in a part's header. */
const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function partOf(name: string, value: unknown): string {
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
  const filename = valueAt(value, '/filename');
  if (typeof filename !== 'string') return `${disposition}\r\n\r\n${asText(value)}`;
  const type = `Content-Type: ${valueAt(value, '/type') ?? 'text/plain'}`;
  return `${disposition}; filename=${quoted(filename)}\r\n${type}\r\n\r\n${asText(valueAt(value, '/content') ?? '')}`;
}

/** A field that is `{ filename, content, type? }` is a file. It is text, so that a request can be sent again and shown. */
export function multipartOf(fields: object): { contentType: string; body: string } {
  const boundary = `cofferdam-${randomUUID()}`;
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const parts = given.map(([name, value]) => `--${boundary}\r\n${partOf(name, value)}\r\n`);
  return { contentType: `multipart/form-data; boundary=${boundary}`, body: `${parts.join('')}--${boundary}--\r\n` };
}
