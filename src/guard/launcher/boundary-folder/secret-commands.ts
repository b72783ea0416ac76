// Keeps a command that holds a secret out of a boundary's settings.json, and keeps it working.
import { isObject } from '../../../base/json.js';
import { carriesSecret, variableFor } from './secrets.js';

/** The client gives the value of these keys to a shell. */
const COMMAND_KEY = /^(command|\w+Helper|\w+AuthRefresh|awsCredentialExport)$/;

/** Named by the words that hold no secret, so that a hook stays the same hook when its list or its secret changes. */
function variableOf(command: string, place: readonly string[], credentials: Record<string, string>): string {
  const words = command.split(/\s+/);
  const plain = words.filter((word, at) => !carriesSecret(`${words[at - 1] ?? ''} ${word}`));
  for (let copy = 0; ; copy++) {
    const variable = variableFor('COMMAND', [place, plain, copy]);
    if ((credentials[variable] ?? command) === command) return variable;
  }
}

/** A copy of `value` in which each such command is run from a variable, which is added to `credentials`. */
export function hideCommands(value: unknown, place: readonly string[], credentials: Record<string, string>): unknown {
  if (Array.isArray(value)) return value.map((part) => hideCommands(part, place, credentials));
  if (isObject(value)) {
    // `eval` needs a POSIX shell, and a hook with `args` has no shell at all.
    if (value.args || value.shell === 'powershell') return value;
    const parts = Object.entries(value).map(([key, part]) => [key, hideCommands(part, [...place, key], credentials)]);
    return Object.fromEntries(parts);
  }
  const isCommand = typeof value === 'string' && COMMAND_KEY.test(place.at(-1) ?? '');
  if (!isCommand || process.platform === 'win32' || !carriesSecret(value)) return value;
  const variable = variableOf(value, place, credentials);
  credentials[variable] = value;
  return `eval "$${variable}"`;
}
