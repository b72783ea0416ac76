// Where the boundary's data may be that a purge does not go. No other client is named here.
import { join } from 'node:path';
import { count } from '../../base/text.js';
import type { NotTested } from '../../evidence/record.js';
import { namesIn } from '../launcher/client-files/folders.js';
import { objectAt } from '../launcher/client-files/json-file.js';
import { below } from '../policy/path.js';
import { worktreesOf } from '../state/repository.js';
import { linksBelow, objectIn } from './client-files.js';
import { realPathOf } from './obstacles.js';
import type { Scope } from './scope.js';

const ALWAYS: NotTested[] = [
  {
    what: 'Other programs',
    why: 'Only the homes that `cofferdam exec` gave Codex and Gemini CLI are searched.',
  },
  {
    what: 'Backups',
    why: 'Copies of the home folder, snapshots, synced folders and exported conversations are not searched.',
  },
  { what: 'The provider', why: 'What it was sent is kept by its own terms.' },
];

/** Those that may be shown, and the number of the rest. */
function named(names: readonly string[], { owner }: Scope): string {
  const isShown = (name: string): boolean =>
    !owner.otherNames.some((other) => name.toLowerCase().includes(other.toLowerCase()));
  const shown = names.filter(isShown);
  const hidden = names.length - shown.length;
  return [...shown, ...(hidden > 0 ? [`${hidden} not named here`] : [])].join(', ');
}

async function workspaces(scope: Scope): Promise<NotTested[]> {
  const { length } = scope.workedIn.filter((cwd) => !scope.workingFolders.isOwn(cwd));
  const { owner } = scope;
  const worktrees = await Promise.all(owner.paths.map((path) => worktreesOf(owner.folders.state, path)));
  const paths = [...new Set([...owner.paths, ...worktrees.flat()])];
  return [
    {
      what: paths.length > 0 ? `Workspaces (${named(paths, scope)})` : 'Workspaces',
      why: 'A workspace is never touched.',
    },
    ...some(length, {
      what: `${count(length, 'working folder')} outside the boundary's paths`,
      why: 'Their entries in .claude.json stay, and so does memory that the guard did not see written.',
    }),
    ...some(scope.workingFolders.namedAlike, {
      what: `${count(scope.workingFolders.namedAlike, 'project')} that Claude Code names like another folder`,
      why: 'Memory there that the guard did not see written stays.',
    }),
  ];
}

const some = (amount: number, entry: NotTested): NotTested[] => (amount > 0 ? [entry] : []);

function sharedTools(scope: Scope): NotTested[] {
  const { folders, ownFolders } = scope.owner;
  const keysOf = (key: string, files: string[]): string[] => [
    ...new Set(files.flatMap((file) => Object.keys(objectAt(objectIn(file), key)))),
  ];
  const servers = keysOf('mcpServers', [folders.stateFile, ...ownFolders.map((own) => join(own, '.claude.json'))]);
  const settings = [folders.config, ...ownFolders].map((folder) => join(folder, 'settings.json'));
  const hooks = keysOf('hooks', settings);
  const plugins = keysOf('enabledPlugins', settings).filter((name) => !name.startsWith('cofferdam@'));
  const why = 'Each may have kept what it saw, in a place of its own.';
  const listed = (title: string, names: string[]): NotTested[] =>
    some(names.length, { what: `${title} (${named(names, scope)})`, why });
  return [...listed('MCP servers', servers), ...listed('hooks', hooks), ...listed('plugins', plugins)];
}

function conversations({ conversations: going, spared }: Scope): NotTested[] {
  const released = spared.filter(({ tie }) => tie === 'released').length;
  const crossed = [...going, ...spared].filter((each) => each.crossed && each.tie !== 'released').length;
  return [
    ...some(crossed, {
      what: `${count(crossed, 'conversation')} that crossed`,
      why: 'What was sent outside the boundary cannot be called back.',
    }),
    ...some(released, { what: count(released, 'released conversation'), why: 'A person freed them, so they stay.' }),
  ];
}

/** The launcher's own links lead into the default folder, which is searched. */
function links({ owner: { folders, ownFolders } }: Scope): NotTested[] {
  const searched = [folders.config, ...ownFolders].flatMap((folder) => realPathOf(folder) ?? []);
  const { length } = ownFolders
    .flatMap(linksBelow)
    .flatMap((link) => realPathOf(link) ?? [])
    .filter((target) => searched.every((folder) => below(folder, target) === undefined));
  return some(length, {
    what: `${count(length, 'link')} out of the boundary's folder`,
    why: 'What a link leads to stays.',
  });
}

/** A name that was used again for another provider leaves two boundaries, of which one is purged at a time. */
function namesakes({ owner: { label, otherNames } }: Scope): NotTested[] {
  const why = 'It had another provider or account. Remove this one from boundaries.json, and purge again.';
  return otherNames.includes(label.name) ? [{ what: 'An earlier boundary of the same name', why }] : [];
}

export async function outOfReach(scope: Scope): Promise<NotTested[]> {
  const reports = namesIn(join(scope.owner.folders.config, 'usage-data')).filter((name) => name.endsWith('.html'));
  return [
    ...(await workspaces(scope)),
    ...sharedTools(scope),
    ...conversations(scope),
    ...links(scope),
    ...namesakes(scope),
    ...some(reports.length, {
      what: 'Reports of /insights',
      why: "They sum up everyone's conversations, so they stay.",
    }),
    ...ALWAYS,
  ];
}
