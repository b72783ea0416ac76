// A teammate in a pane takes the pane's provider, and may not find out who its lead is. So the lead rules.

import { isObject, stringIn } from '../../base/json.js';
import { type Env, isOn } from '../policy/provider.js';
import { readClientState } from '../state/client-state.js';
import { blockOrWarn, type Ruling } from './ruling.js';
import type { GuardedSession } from './session.js';

/** What says where a client's teammates run. */
export interface TeamSetup {
  env: Env;
  commandLine: string;
  /** `teammateMode` in the settings. */
  setting: unknown;
  /** The client's own choice when nothing sets one. */
  byDefault: 'auto' | 'in-process';
}

export const isInPane = (env: Env): boolean => Boolean(env.TMUX || env.ITERM_SESSION_ID);

export function namesAgent(tool: string, input: unknown): boolean {
  return /^(Agent|Task)$/.test(tool) && isObject(input) && input.name !== undefined;
}

async function teammateMode({ state, env }: GuardedSession, setup: TeamSetup): Promise<unknown> {
  const { commandLine, setting, byDefault } = setup;
  const given = /\s--teammate-mode[\s=]([\w-]+)/.exec(commandLine)?.[1] ?? setting;
  if (given) return given;
  return stringIn(await readClientState(state, env), 'teammateMode') ?? byDefault;
}

/** For a call that `namesAgent`, which with agent teams on starts a teammate. */
export async function ruleOnTeammate(session: GuardedSession, setup: TeamSetup): Promise<Ruling> {
  const hasTeams = isOn(setup.env.CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS);
  if (!session.place.boundary || !hasTeams) return {};
  const mode = await teammateMode(session, setup);
  if (mode === 'in-process' || (mode === 'auto' && !isInPane(setup.env))) return {};
  const why = "A teammate in a pane of its own takes that pane's provider, which may be outside this boundary.";
  return blockOrWarn(session, 'parent', `${why} Set the teammate mode to in-process in /config, and start again.`);
}
