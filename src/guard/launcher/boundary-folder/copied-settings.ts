// Which of the user's settings and client state a boundary gets. No credential is among them: one that the session
// needs reaches it through its environment, or failing that through `--settings`.

import { isCredential } from '../../../base/credentials.js';
import { isObject, type JsonObject } from '../../../base/json.js';
import type { Takes } from '../../policy/config.js';
import { SWITCHES } from '../../policy/provider.js';
import { variablesOf } from '../../state/settings-files.js';
import { objectAt } from '../client-files/json-file.js';
import { entriesOf, type JsonEntry, type JsonPath } from './copied-keys.js';
import { hideCommands } from './secret-commands.js';
import { carriesSecret, holdsSecret, variableFor } from './secrets.js';
import { isTaken, withTakenHooks } from './taken.js';

export interface SettingsCopy {
  entries: JsonEntry[];
  credentials: Record<string, string>;
  /** Settings with a secret that no variable can stand in for. */
  withheld?: JsonEntry[];
}

/** Finds the places in a settings object whose values are another provider's or client's. */
export type FindForeign = (settings: JsonObject) => JsonPath[];

/** These would put two boundaries' notes in one place. */
const SHARED_PLACES = ['autoMemoryDirectory', 'plansDirectory'];
/** Beside these, `.claude.json` gives only its yes-or-no answers, which can hold neither text nor a credential. */
const PREFERENCES = new Set([
  'theme',
  'editorMode',
  'installMethod',
  'preferredNotifChannel',
  'diffTool',
  'lastOnboardingVersion',
  'lastReleaseNotesSeen',
  'customApiKeyResponses',
]);
const PROJECT_CHOICES = [
  'hasTrustDialogAccepted',
  'hasCompletedProjectOnboarding',
  'hasClaudeMdExternalIncludesApproved',
  'hasClaudeMdExternalIncludesWarningShown',
  'allowedTools',
  'enabledMcpjsonServers',
  'disabledMcpjsonServers',
  'disabledMcpServers',
];

const SPLIT = [
  'env',
  'enabledPlugins',
  'extraKnownMarketplaces',
  'permissions',
  'modelOverrides',
  'hooks',
  'sandbox',
  'skillOverrides',
];

function ownEntries(settings: JsonObject, findForeign: FindForeign): JsonEntry[] {
  const foreign = new Set(findForeign(settings).map(String));
  return entriesOf(settings, SPLIT).filter(([path]) => !foreign.has(String(path)));
}

export function settingsCopy(settings: JsonObject, findForeign: FindForeign, takes?: Takes): SettingsCopy {
  const copy: Required<SettingsCopy> = { entries: [], credentials: {}, withheld: [] };
  for (const [path, given] of ownEntries(withTakenHooks(settings, takes?.hooks), findForeign)) {
    const [key = '', name = ''] = path;
    if (SHARED_PLACES.includes(key) || (key === 'env' && SWITCHES.includes(name))) continue;
    if (key === 'env') {
      const text = String(given);
      if (isCredential(name, text) || carriesSecret(text)) copy.credentials[name] = text;
      else copy.entries.push([path, given]);
      continue;
    }
    if (key === 'extraKnownMarketplaces' && holdsSecret(given)) {
      copy.withheld.push([path, given]);
      continue;
    }
    const value = hideCommands(given, path, copy.credentials);
    // The client joins these lists, so only the items with a secret need to go another way.
    const items = ['hooks', 'permissions'].includes(key) && Array.isArray(value) ? value : [];
    const secret = items.filter(holdsSecret);
    if (secret.length > 0) copy.withheld.push([path, secret]);
    copy.entries.push([path, secret.length > 0 ? items.filter((item) => !secret.includes(item)) : value]);
  }
  return copy;
}

/** An argument may be the value of the option before it. */
const withOption = (text: string, before: unknown): string =>
  typeof before === 'string' && before.startsWith('-') ? `${before} ${text}` : text;

/** The client expands `${NAME}` in a server's URL, arguments, variables and headers. */
function serverCopy(path: string[], server: unknown, credentials: SettingsCopy['credentials']): JsonEntry {
  if (!isObject(server)) return [path, server];
  function replaceWithVariable(
    value: unknown,
    place: (string | number)[],
    isSecret: (text: string) => boolean,
  ): unknown {
    if (typeof value !== 'string' || value === '' || value.includes('${') || !isSecret(value)) return value;
    const variable = variableFor('MCP', [path, ...place]);
    credentials[variable] = value;
    return `\${${variable}}`;
  }

  const { url, args } = server;
  const copy = { ...server };
  if (url) copy.url = replaceWithVariable(url, ['url'], carriesSecret);
  if (Array.isArray(args)) {
    copy.args = args.map((arg, at) =>
      replaceWithVariable(arg, ['args', at], (text) => carriesSecret(withOption(text, args[at - 1]))),
    );
  }
  for (const part of ['env', 'headers'].filter((key) => isObject(server[key]))) {
    const values = Object.entries(objectAt(server, part)).map(([name, value]) => [
      name,
      replaceWithVariable(
        value,
        [part, name],
        (text) => part === 'headers' || isCredential(name, text) || carriesSecret(text),
      ),
    ]);
    copy[part] = Object.fromEntries(values);
  }
  return [path, copy];
}

export function stateCopy(state: JsonObject, findForeign: FindForeign, takes?: Takes): SettingsCopy {
  const variables = ownEntries({ env: variablesOf(state) }, findForeign);
  const credentials = Object.fromEntries(variables.map(([[, name = ''], value]) => [name, String(value)]));
  const servers = (holder: JsonObject, above: string[]): JsonEntry[] =>
    Object.entries(objectAt(holder, 'mcpServers'))
      .filter(([name]) => isTaken(takes?.mcpServers, name))
      .map(([name, server]) => serverCopy([...above, 'mcpServers', name], server, credentials));
  const isChoice = (value: unknown): boolean => value === true || (Array.isArray(value) && value.length > 0);
  const projects = Object.entries(objectAt(state, 'projects')).flatMap(([folder, project]) => {
    if (!isObject(project)) return [];
    const choices = PROJECT_CHOICES.filter((key) => isChoice(project[key]));
    return [
      ...choices.map((key): JsonEntry => [['projects', folder, key], project[key]]),
      ...servers(project, ['projects', folder]),
    ];
  });
  // A question that was answered only inside the boundary must not come back.
  const isAnswer = (key: string, value: unknown): boolean => value === true || (value === false && !/^has/.test(key));
  const preferences = entriesOf(state, []).filter(
    ([[key = ''], value]) => PREFERENCES.has(key) || isAnswer(key, value),
  );
  return { entries: [...preferences, ...servers(state, []), ...projects], credentials };
}
