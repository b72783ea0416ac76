// The leaks that Cofferdam's guard is known not to stop. docs/verify.md lists the same ones.
import type { Gap } from './route.js';

const USE_RUN = 'Start the client with "cofferdam run", which gives each boundary its own config folder.';

export const PLUGINS_OFF: Gap = {
  why: 'This mode turns plugins off, and no user plugin can prevent that.',
  fix: USE_RUN,
  closedByRun: true,
};

export const SEARCH_FROM_ABOVE: Gap = {
  why: 'A shell command that searches from above the config folder names no transcript.',
  fix: "Turn on the client's sandbox and deny it the boundary's folders, or keep boundaries under separate system users.",
};

export const INSTRUCTIONS: Gap = {
  why: 'CLAUDE.md is a file of the working folder, which every session there loads.',
  fix: 'Keep client data out of CLAUDE.md, or list the folder under the boundary\'s "paths" in boundaries.json.',
};

export const NO_MODULE: Gap = {
  why: 'This client has no in-process hooks, and command hooks do not stop this.',
  fix: 'Update Claude Code to 2.1.287 or later, or start it with "cofferdam run".',
  closedByRun: true,
  before: '2.1.287',
};
