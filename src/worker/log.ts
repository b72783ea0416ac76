import { printable } from '../base/text.js';

export type LogFields = Record<string, string | number | boolean | undefined>;

/** Callers pass ids, counts and their own words: never a secret, and nothing that an agent wrote. */
export type WorkerLog = (level: 'info' | 'warn' | 'error', event: string, fields?: LogFields) => void;

/** One JSON object a line. A log reader that goes away does not stop the worker. */
export function jsonLog(output: NodeJS.WritableStream): WorkerLog {
  output.on('error', () => {});
  return (level, event, fields) => {
    output.write(`${printable(JSON.stringify({ time: new Date().toISOString(), level, event, ...fields }))}\n`);
  };
}
