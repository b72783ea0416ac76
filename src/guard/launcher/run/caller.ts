// A refusal names the command that opens a boundary, and a model may take that as advice to itself. What it then
// starts is handed a task from one side, and prints its answer into the conversation on the other.
import { isatty } from 'node:tty';
import { isSameBoundary, type Label, labelOf } from '../../policy/label.js';
import type { Env } from '../../policy/provider.js';
import { findPlace } from '../../state/locate.js';
import { findToolShell } from '../tool-shell.js';
import type { Destination } from './destination.js';

/** Only the guard sets these. The client's own signs are also in an IDE's terminal, and tell no boundary. */
const SET_BY_THE_GUARD = ['COFFERDAM_LIVE', 'COFFERDAM_PARENT'];

/** The hooks and MCP servers of plain `claude` are not told its boundary, and have only its provider's variables. */
async function callersLabel({ folders: { state }, config }: Destination, env: Env): Promise<Label | undefined> {
  const shell = await findToolShell(state, env, config);
  if (shell?.label) return shell.label;
  const { boundary } = await findPlace(state, env, config);
  return boundary && labelOf(boundary);
}

/** The guarded session that would read what is started here, if it is somewhere else. An open one has no label. */
export async function callerElsewhere(to: Destination, env: Env): Promise<{ label: Label | undefined } | undefined> {
  // A person reads a terminal, such as one in a tmux that a tool started.
  if (isatty(1) || !SET_BY_THE_GUARD.some((name) => env[name])) return undefined;
  const label = await callersLabel(to, env);
  const { boundary } = to.place;
  const isSamePlace = label && boundary ? isSameBoundary(label, labelOf(boundary), to.config) : !label && !boundary;
  return isSamePlace ? undefined : { label };
}
