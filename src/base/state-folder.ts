// Where Cofferdam keeps its state. The guard's in-process hooks bundle this, so it imports nothing of Node's.
import { CofferdamError } from './errors.js';

type Variables = Readonly<Record<string, string | undefined>>;

const LEADING_TILDE = /^~(?=$|[\\/])/;
/** From the root, a network share or a drive. */
const ABSOLUTE_PATH = /^(\/|\\\\|[a-z]:[\\/])/i;

/** `$COFFERDAM_HOME`, or `~/.cofferdam`. A relative one is refused: each working folder would have its own state. */
export function stateFolder(env: Variables, home: string): string {
  const folder = (env.COFFERDAM_HOME || '~/.cofferdam').replace(LEADING_TILDE, () => home || '.');
  if (ABSOLUTE_PATH.test(folder)) return folder;
  throw new CofferdamError(`The state folder "${folder}" is not an absolute path.`, 'Set COFFERDAM_HOME to one.');
}
