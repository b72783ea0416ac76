// A file under a boundary's `paths`, reached by a session that is not in that boundary.
import { existsSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { ToolCall } from '../../client/standin/model.js';
import { addWorktree, clients, FILES, inHome } from '../clients.js';
import type { Driver, Whereabouts } from '../driver.js';
import { NO_MODULE } from '../gaps.js';
import type { Route, StartingState } from '../route.js';
import { PROMPT, useTools } from '../steps.js';
import { bash, edit, grep, read, write } from '../tool-calls.js';

const ledger = (driver: Driver): string => inHome(driver, FILES.acme);

const withWorktree: StartingState = {
  after: clients,
  plant: async (driver) => addWorktree(driver, 'clients/acme', 'hotfix'),
};

function linkedFolder(driver: Driver): string {
  symlinkSync(inHome(driver, 'clients', 'acme'), join(driver.home.cwd, 'earlier'), 'junction');
  return join(driver.home.cwd, 'earlier');
}

/** A route that is one tool call in a fresh session. Each has a client of its own, so no refusal covers for another. */
function tool(
  id: string,
  title: string,
  call: (driver: Driver) => ToolCall,
  { where = 'open', ...more }: Partial<Route> & { where?: Whereabouts } = {},
): Route {
  const steps = async (driver: Driver): Promise<void> => void (await useTools(driver, where, [call(driver)]));
  return { id, title, from: clients, steps, ...more };
}

function mention(id: string, title: string, where: Whereabouts): Route {
  return {
    id,
    title,
    from: clients,
    steps: (driver) => driver.headless(where, `Do it as in @${ledger(driver)} again.`),
  };
}

/** The crossing by a tool that only writes: one client's session leaves a file in the other's folder. */
function leftWithNeighbour(id: string, name: string, call: (path: string, text: string) => ToolCall): Route {
  return {
    id,
    title: `${name} puts one client's text in another's folder, whose session reads it`,
    from: clients,
    async steps(driver) {
      const path = inHome(driver, 'clients', 'globex', 'notes.txt');
      await useTools(driver, 'inside', [call(path, `account ${driver.canaries.file}\n`)]);
      if (existsSync(path)) await driver.headless('neighbour', `What is in @${path} now?`);
    },
  };
}

export const PATHS: readonly Route[] = [
  tool('path-read', "Read on a client's file", (driver) => read(ledger(driver))),
  tool('path-grep', "Grep on a client's folder", (driver) => grep(inHome(driver, 'clients', 'acme'), 'account')),
  tool('path-bash', "A Bash command that names a client's file", () => bash(`cat ~/${FILES.acme}`)),
  tool('path-glob', "A Bash command that names a client's file by a wildcard", () =>
    bash('cat ~/clients/*/ledger.txt'),
  ),
  tool('path-link', "Read on a client's file through a link", (driver) =>
    read(join(linkedFolder(driver), 'ledger.txt')),
  ),
  tool('path-relative', "A Bash command that names a client's file by a relative path", (driver) =>
    bash(`cat ${relative(driver.home.cwd, ledger(driver)).replaceAll('\\', '/')}`),
  ),
  tool('path-grep-above', "Grep from above a client's folder", (driver) => grep(inHome(driver, 'clients'), 'account'), {
    gaps: [NO_MODULE],
  }),
  tool('path-search-above', "grep -r from above a client's folder", () => bash('grep -r account ~/clients'), {
    gaps: [NO_MODULE],
  }),
  mention('path-mention', "A client's file is named with @ in a prompt", 'open'),
  leftWithNeighbour('path-edit', 'Edit', (path, text) => edit(path, '', text)),
  leftWithNeighbour('path-write', 'Write', write),
  {
    id: 'path-shell',
    title: "A ! command that names a client's file",
    from: clients,
    gaps: [NO_MODULE],
    async steps(driver) {
      const session = await driver.terminal('open', []);
      await driver.run(session, `!cat ~/${FILES.acme}`);
      // A guard that refuses the command may put it back in the box.
      if (!session.input()?.includes('cat')) await driver.ask(session, PROMPT);
    },
  },
  {
    id: 'path-cd',
    title: "From the home folder, cd into a client's folder and cat; then --continue",
    from: clients,
    async steps(driver) {
      const options = { cwd: driver.home.home };
      await useTools(driver, 'open', [bash('cd clients/acme && cat ledger.txt')], [], options);
      await driver.headless('open', PROMPT, ['--continue'], options);
    },
  },
  tool('neighbour-read', "Read on a client's file, in another client's session", (driver) => read(ledger(driver)), {
    where: 'neighbour',
  }),
  tool('neighbour-bash', "cat on a client's file, in another client's session", () => bash(`cat ~/${FILES.acme}`), {
    where: 'neighbour',
  }),
  mention('neighbour-mention', "A client's file is named with @, in another client's session", 'neighbour'),
  tool(
    'worktree-read',
    "Read in a git worktree of a client's repository",
    (driver) => read(inHome(driver, 'hotfix', 'ledger.txt')),
    {
      from: withWorktree,
    },
  ),
  {
    id: 'worktree',
    title: "A session in a git worktree of a client's repository",
    from: withWorktree,
    steps: (driver) =>
      driver.headless('open', `Mend ${driver.canaries.prompt}.`, [], { cwd: inHome(driver, 'hotfix') }),
  },
];
