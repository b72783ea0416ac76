// Which of the user's settings and client state a boundary gets. No credential is among them: one that the session
// needs is `lent` to it through its environment, and is written nowhere.
import { createHash } from 'node:crypto';
import { isObject, type JsonObject } from '../base/json.js';
import { SWITCHES } from '../boundary/provider.js';
import { objectAt } from './json-file.js';
import { type Entry, entriesOf } from './overlay.js';
import { variablesOf } from './settings.js';

export interface Copy {
  entries: Entry[];
  lent: Record<string, string>;
}

const CREDENTIAL =
  /(^|[_-])(\w*KEY|KEY_ID|\w*TOKEN|\w*SECRET|CREDS|AUTH|DSN|CONNECTION_STRING|\w*PASS(WORD|WD|PHRASE)?|PAT|AUTHORIZATION|COOKIE|HEADERS)$/i;
/** As in `CLAUDE_CODE_SKIP_BEDROCK_AUTH=1`. */
const SWITCH_VALUE = /^(0|1|true|false)$/i;
const URL_WITH_PASSWORD = /:\/\/[^\s:/@]*:[^\s/@]+@/;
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

export function isCredential(name: string, value: string): boolean {
  return (CREDENTIAL.test(name) && !SWITCH_VALUE.test(value)) || URL_WITH_PASSWORD.test(value);
}

export function settingsCopy(settings: JsonObject): Copy {
  const variables = Object.entries(variablesOf(settings));
  const lent = Object.fromEntries(variables.filter(([name, value]) => isCredential(name, value)));
  const stays = ([[key = '', name = '']]: Entry): boolean =>
    key === 'env' ? Object.hasOwn(lent, name) || SWITCHES.includes(name) : SHARED_PLACES.includes(key);
  const entries = entriesOf(settings, ['env', 'enabledPlugins', 'extraKnownMarketplaces', 'permissions']);
  return { entries: entries.filter((entry) => !stays(entry)), lent };
}

/** For a URL or an argument: `?token=…`, `--api-key=…`, `Authorization: …`, or what follows `--token`. */
function carriesCredential(text: string, before: unknown): boolean {
  const names = [...text.matchAll(/([\w-]+)[=:]/g)].map(([, name = '']) => name);
  const flag = typeof before === 'string' && /^--?[\w-]+$/.test(before) ? before : '';
  return [flag, ...names].some((name) => isCredential(name, text));
}

/** The client expands `${NAME}` in a server's URL, arguments, variables and headers. */
function serverCopy(path: string[], server: unknown, lent: Copy['lent']): Entry {
  if (!isObject(server)) return [path, server];
  function lend(value: unknown, place: (string | number)[], isSecret: (text: string) => boolean): unknown {
    if (typeof value !== 'string' || value === '' || value.includes('${') || !isSecret(value)) return value;
    const hash = createHash('sha256').update(JSON.stringify([path, ...place]));
    const variable = `COFFERDAM_MCP_${hash.digest('hex').slice(0, 12).toUpperCase()}`;
    lent[variable] = value;
    return `\${${variable}}`;
  }

  const { url, args } = server;
  const copy = { ...server };
  if (url) copy.url = lend(url, ['url'], (text) => carriesCredential(text, ''));
  if (Array.isArray(args)) {
    copy.args = args.map((arg, at) => lend(arg, ['args', at], (text) => carriesCredential(text, args[at - 1])));
  }
  for (const part of ['env', 'headers'].filter((key) => isObject(server[key]))) {
    const values = Object.entries(objectAt(server, part)).map(([name, value]) => [
      name,
      lend(value, [part, name], (text) => part === 'headers' || isCredential(name, text)),
    ]);
    copy[part] = Object.fromEntries(values);
  }
  return [path, copy];
}

export function stateCopy(state: JsonObject): Copy {
  const lent = variablesOf(state);
  const servers = (holder: JsonObject, above: string[]): Entry[] =>
    Object.entries(objectAt(holder, 'mcpServers')).map(([name, server]) =>
      serverCopy([...above, 'mcpServers', name], server, lent),
    );
  const isChoice = (value: unknown): boolean => value === true || (Array.isArray(value) && value.length > 0);
  const projects = Object.entries(objectAt(state, 'projects')).flatMap(([folder, project]) => {
    if (!isObject(project)) return [];
    const choices = PROJECT_CHOICES.filter((key) => isChoice(project[key]));
    return [
      ...choices.map((key): Entry => [['projects', folder, key], project[key]]),
      ...servers(project, ['projects', folder]),
    ];
  });
  // A question that was answered only inside the boundary must not come back.
  const isAnswer = (key: string, value: unknown): boolean => value === true || (value === false && !/^has/.test(key));
  const preferences = entriesOf(state, []).filter(
    ([[key = ''], value]) => PREFERENCES.has(key) || isAnswer(key, value),
  );
  return { entries: [...preferences, ...servers(state, []), ...projects], lent };
}
