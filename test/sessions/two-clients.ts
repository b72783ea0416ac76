// A scratch machine with two clients on Bedrock, and conversations written as the client and the guard write them.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { foldersOf } from '../../src/guard/launcher/client-files/folders.js';
import { type Label, labelOf } from '../../src/guard/policy/label.js';
import { loadGuardConfig } from '../../src/guard/state/state.js';
import { put } from '../launcher/machine.js';
import { scratchForTest } from '../support/host.js';

const onBedrock = (name: string, region: string) => ({
  provider: 'bedrock',
  env: { AWS_PROFILE: `${name}-prod`, AWS_REGION: region },
  paths: [`~/clients/${name}`],
});

export const onDay = (day: number) => new Date(Date.UTC(2025, 2, day, 12)).toISOString();
const IDS = { bedrock: { id: 'msg_bdrk_01A' }, anthropic: { id: 'msg_01A', requestId: 'req_011A' } } as const;

/** A prompt and its reply. With `labels` the guard was on, and the turn ran under the last of them. */
export function turn(day: number, provider: keyof typeof IDS, cwd: string, labels?: Label[], text = 'hello'): object[] {
  const { id, ...request } = IDS[provider];
  const [timestamp, uuid] = [onDay(day), crypto.randomUUID()];
  const value = { v: 1, labels, turn: { provider, label: labels?.at(-1) }, seenUntil: timestamp };
  return [
    { type: 'user', message: { role: 'user', content: text }, uuid, timestamp, cwd },
    { type: 'assistant', message: { id, content: [] }, ...request, uuid: `r${uuid}`, timestamp, cwd },
    ...(labels ? [{ type: 'system', pluginRow: { plugin: 'cofferdam', data: { key: 'label', value } } }] : []),
  ];
}

export async function twoClients() {
  const scratch = scratchForTest();
  const { env, home } = scratch;
  const boundaries = { acme: onBedrock('acme', 'eu-central-1'), globex: onBedrock('globex', 'us-west-2') };
  put(join(env.COFFERDAM_HOME, 'boundaries.json'), { boundaries });
  const folders = foldersOf(env);
  const config = await loadGuardConfig(folders.state);
  const [acme, globex] = config.boundaries.map(labelOf) as [Label, Label];
  const folderOf = ({ name }: Label) => join(folders.boundaries, name);
  const work = ({ name }: Label) => join(home, 'clients', name);
  for (const label of [acme, globex]) {
    put(join(folderOf(label), 'cofferdam.json'), { v: 1, label });
    mkdirSync(work(label), { recursive: true });
  }

  /** Into the default folder, or that of `inside`, under the project of its first working folder. */
  function save(id: string, rows: object[], inside?: Label): string {
    const cwd = rows.flatMap((row) => ('cwd' in row ? String(row.cwd) : []))[0] ?? home;
    const project = join(inside ? folderOf(inside) : folders.config, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'));
    return put(join(project, `${id}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  }
  return { scratch, env, home, folders, state: folders.state, config, acme, globex, folderOf, work, save };
}
