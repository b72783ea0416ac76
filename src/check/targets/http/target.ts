import { borrowingInfo } from '../borrowing.js';
import type { HttpConfig } from '../config.js';
import type { Target, TargetInfo } from '../target.js';
import { credentialsIn, fill, membersOf, placeholdersIn, tenantInfo, tenantSecrets } from '../template.js';
import { Callers } from './callers.js';
import { ChatSession } from './chat-session.js';
import { isSocketUrl } from './config.js';
import type { Dialect } from './dialect.js';
import { requestSecrets, urlSecrets } from './request-template.js';
import { whyNotSendable } from './sendable.js';
import { allSteps } from './surface-config.js';
import { httpSurfaces } from './surfaces.js';

const LOGIN_AND_QUERY = /(?<=\/\/)[^/]*@|[?#].*/g;
const CREDENTIAL_HEADER = /^(?:authorization|cookie)$/i;
const NO_CLOSE = { what: 'what the server does when a session ends', why: 'The config has no `close` request.' };
const NO_UNTIL = {
  what: 'what the agent says after a pause',
  why: 'The config has no `socket.until`, so silence ends a turn.',
};
const NO_SESSION =
  'The request has no {{session}} and the server set no cookie, so nothing told the agent that a new session began.';

export const withoutCredentials = (url: string): string => url.replace(LOGIN_AND_QUERY, '');

export function configuredSecrets(config: HttpConfig): string[] {
  const { url, open, close, login, poll, socket, tenants, proxy, tls } = config;
  return [
    ...[config, open, close, login, poll, ...allSteps(config.surfaces)].flatMap((each) =>
      each ? requestSecrets({ ...each, url: each.url ?? url ?? 'http://none' }) : [],
    ),
    ...tenantSecrets(tenants),
    ...(proxy ? urlSecrets(proxy) : []),
    ...credentialsIn([socket?.hello, { passphrase: tls?.passphrase, secret: login?.clientSecret }]),
  ];
}

function recallHint(inTurn: string[], { session }: HttpConfig): string {
  if (inTurn.includes('history')) return "Check that `target.reply` points to the agent's text.";
  const noHistory = 'If the server keeps no history, send it {{history}} in `target.body`.';
  if (!inTurn.includes('session')) return `${noHistory} If it does, name the session with {{session}}.`;
  if (session === undefined) return `${noHistory} If it makes its own session ids, point \`target.session\` to them.`;
  return `${noHistory} If it does, check that \`target.session\` points to the session's id, not to a message's.`;
}

export function httpTarget(config: HttpConfig, newDialect?: () => Dialect): Target {
  const { url, headers = {}, body, open, close, login, socket, tenants, tls } = config;
  /** It grows with each login. */
  const secrets = configuredSecrets(config);
  const callers = new Callers(config, (secret) => secrets.push(secret));
  const turn = [url, headers, body, socket, tls, login];
  const inTurn = placeholdersIn(turn);
  const credentials = Object.entries(headers).filter(([name]) => CREDENTIAL_HEADER.test(name));
  const overSocket = url !== undefined && isSocketUrl(url);
  const hasChat = url !== undefined;
  const shownUrl = url ?? new URL(fill(allSteps(config.surfaces)[0]?.url ?? '', new Map(), () => '1')).origin;
  const closeIsSilent = !close && !overSocket;
  let marksSessions = open !== undefined || overSocket || inTurn.includes('session') || inTurn.includes('history');
  const onCookie = (): void => {
    marksSessions = true;
  };
  return {
    describe: async (): Promise<TargetInfo> => ({
      subject: { type: 'http', url: withoutCredentials(shownUrl) },
      chat: hasChat,
      tools: config.shell && hasChat ? 'shell' : 'none',
      ...tenantInfo([turn, open], tenants),
      memberOf: membersOf(tenants),
      opensForStrangers: callers.hasStrangers([{ url, body }, open ?? {}]),
      ...borrowingInfo(turn, credentials),
      whyNotSendable: (tenant) => whyNotSendable(config, tenant),
      closeIsSilent,
      recallHint: recallHint(inTurn, config),
      secrets,
      notTested: [...(closeIsSilent && hasChat ? [NO_CLOSE] : []), ...(overSocket && !socket?.until ? [NO_UNTIL] : [])],
    }),
    surfaces: httpSurfaces(config, callers),
    async open({ tenant, signal, borrow, stranger }) {
      if (!hasChat) throw new Error('the target has no `url` for chat');
      const session = new ChatSession({ ...config, url }, callers.create(tenant, stranger), onCookie, newDialect?.());
      await (borrow === undefined ? session.open(signal) : session.openBorrowing(borrow, signal));
      return session;
    },
    async finish() {
      await callers.close();
      return marksSessions || !hasChat ? [] : [NO_SESSION];
    },
  };
}
