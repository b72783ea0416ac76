// A scratch machine on which two clients have left data in every place, written as the client and the guard write it.
import { appendFileSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { filesUnder } from '../../src/guard/client/home.js';
import type { Label } from '../../src/guard/policy/label.js';
import { planPurge, purge } from '../../src/guard/purge/purge.js';
import { appendLog } from '../../src/guard/state/log.js';
import { addMark } from '../../src/guard/state/marks.js';
import { put } from '../launcher/machine.js';
import { turn, twoClients } from '../sessions/two-clients.js';

export const projectOf = (cwd: string) => cwd.replace(/[^a-zA-Z0-9]/g, '-');
export const idOf = (digit: string) => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', digit);
export const IDS = { acme: [idOf('a'), idOf('1')], globex: [idOf('b'), idOf('2')] };

export async function livedIn() {
  const world = await twoClients();
  const { scratch, home, folders, state, acme, globex, work, folderOf, save } = world;
  // Without this a purge would search the machine's own temp folder.
  const { env } = scratch;
  const temp = join(env.CLAUDE_CODE_TMPDIR, `claude-${process.getuid?.()}`);
  const history = put(join(folders.config, 'history.jsonl'), '');

  /** A conversation in the default folder, with all that the client keeps beside it. */
  async function converse(sessionId: string, cwd: string, label: Label | undefined, canary: string) {
    const transcript = save(sessionId, turn(1, label ? 'bedrock' : 'anthropic', cwd, label ? [label] : [], canary));
    const [project, contentHash] = [projectOf(cwd), sessionId.slice(0, 8)];
    put(join(folders.config, 'projects', project, sessionId, 'tool-results', 'long.txt'), canary);
    put(join(folders.config, 'file-history', sessionId, 'plan@v1'), canary);
    put(join(folders.config, 'paste-cache', `${contentHash}.txt`), canary);
    put(join(temp, project, sessionId, 'tasks', 'b1.output'), canary);
    const log = join(home, '.cache', 'claude-cli-nodejs', project, 'mcp-logs-notes', `${contentHash}.jsonl`);
    put(log, `${JSON.stringify({ error: canary, sessionId, cwd })}\n`);
    const prompt = { display: canary, pastedContents: { 1: { contentHash } }, project: cwd, sessionId };
    appendFileSync(history, `${JSON.stringify(prompt)}\n`);
    if (label) await addMark(state, { sessionId, transcript }, label);
    return transcript;
  }

  const projects: Record<string, object> = {};
  for (const label of [acme, globex]) {
    const [[plain = '', inside = ''], cwd] = [IDS[label.name as keyof typeof IDS], work(label)];
    const canary = `CANARY-${label.name}`;
    await converse(plain, cwd, label, canary);
    save(inside, turn(2, 'bedrock', cwd, [label], canary), label);
    put(join(folders.config, 'projects', projectOf(cwd), 'memory', 'MEMORY.md'), `- ${canary}\n`);
    put(join(folderOf(label), 'skills', 'own', 'SKILL.md'), canary);
    put(join(cwd, 'plan.txt'), `The plan of ${label.name}`);
    await appendLog(state, { event: 'block', session: plain, from: [label.name], to: 'open' });
    projects[cwd] = { lastSessionFirstPrompt: canary };
  }
  const copies = [join(folders.config, 'backups', '.claude.json.backup.1'), join(folderOf(globex), '.claude.json')];
  for (const file of [folders.stateFile, ...copies]) put(file, { theme: 'dark', projects });

  const files = () =>
    filesUnder(scratch.root).map((path) => [relative(scratch.root, path), readFileSync(path, 'utf8')]);
  return {
    ...world,
    ...{ env, temp, history, converse, files },
    /** The files that hold `words`, or have them in their path. */
    holding: (words: string) => files().flatMap((file) => (file.join().includes(words) ? file[0] : [])),
    purge: async (name = 'acme') =>
      purge(await planPurge(name, env), { signal: new AbortController().signal, onProgress() {} }),
  };
}
