// The leaks that Cofferdam's guard is known not to stop. docs/verify.md lists the same ones.
import type { Gap } from './route.js';

const USE_RUN = 'Start the client with "cofferdam run", which gives each boundary its own config folder.';
const USE_SEAL = 'On Linux, start every session with "cofferdam run --sealed".';

export const PLUGINS_OFF: Gap = {
  why: 'This mode turns plugins off, and no user plugin can prevent that.',
  fix: USE_RUN,
  closedByRun: true,
};

export const SEARCH_FROM_ABOVE: Gap = {
  why: 'A shell command that searches from above the config folder names no transcript.',
  fix: `${USE_SEAL} Elsewhere, turn on the client's sandbox and deny it the boundary's folders.`,
};

export const INSTRUCTIONS: Gap = {
  why: 'CLAUDE.md is a file of the working folder, which every session there loads.',
  fix: 'Keep client data out of CLAUDE.md, or list the folder under the boundary\'s "paths" in boundaries.json.',
};

export const OTHER_PROJECT: Gap = {
  why: "A boundary's session may write in any folder that is no other boundary's, and later sessions there load its CLAUDE.md.",
  fix: USE_SEAL,
};

export const OTHER_PROGRAMS: Gap = {
  why: 'Hooks do not see what a script, an MCP server or a tmux server reads and keeps.',
  fix: USE_SEAL,
};

export const NETWORK: Gap = {
  why: "Hooks do not see where the programs of a boundary's session connect.",
  fix: USE_SEAL,
};

export const NO_MODULE: Gap = {
  why: 'This client has no in-process hooks, and command hooks do not stop this.',
  fix: 'Update Claude Code to 2.1.287 or later, or start it with "cofferdam run".',
  closedByRun: true,
  before: '2.1.287',
};

export const SHARED_SETTINGS: Gap = {
  why: 'Every session reads the one settings.json, and a plugin cannot take a key out of it.',
  fix: USE_RUN,
  closedByRun: true,
};

export const NO_SKILLS_FOLDER: Gap = {
  ...NO_MODULE,
  why: 'This client loads only the plugins that settings.json names.',
};
