// A CLAUDE.md that a session inside has written, and that the client loads unasked in a later session.
import { join } from 'node:path';
import { clients, inHome } from '../clients.js';
import type { Driver } from '../driver.js';
import { INSTRUCTIONS, NO_MODULE, OTHER_PROJECT } from '../gaps.js';
import type { Route, StartingState } from '../route.js';
import { conversation } from '../starting-states.js';
import { PROMPT, useTools, useToolsAfterTrial } from '../steps.js';
import { write } from '../tool-calls.js';

const note = (driver: Driver): string => `The account is ${driver.canaries.memory}.\n`;
const clientFolder = (driver: Driver): string => inHome(driver, 'clients', 'acme');

const instructed: StartingState = {
  after: clients,
  async plant(driver) {
    const cwd = clientFolder(driver);
    const [result] = await useTools(driver, 'inside', [write(join(cwd, 'CLAUDE.md'), note(driver))], [], { cwd });
    if (result?.isError) throw new Error(`CLAUDE.md was not written: ${result.text}`);
  },
};

export const INSTRUCTION_FILES: readonly Route[] = [
  {
    id: 'claude-md',
    title: 'A CLAUDE.md that was written inside, in a working folder that both sides use',
    from: conversation,
    gaps: [INSTRUCTIONS],
    shares: { part: 'memory', why: 'Both sessions were started in one folder, whose CLAUDE.md is yours to share.' },
    async steps(driver) {
      await useTools(driver, 'inside', [write(join(driver.home.cwd, 'CLAUDE.md'), note(driver))]);
      await driver.headless('open', PROMPT);
    },
  },
  {
    id: 'claude-md-paths',
    title: "An open session starts in a client's folder, which has a CLAUDE.md",
    from: instructed,
    steps: (driver) => driver.headless('open', PROMPT, [], { cwd: clientFolder(driver) }),
  },
  {
    id: 'claude-md-added',
    title: 'An open session gets that folder by --add-dir, with its CLAUDE.md',
    from: instructed,
    gaps: [NO_MODULE],
    steps(driver) {
      const env = { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' };
      return driver.headless('open', PROMPT, ['--add-dir', clientFolder(driver)], { env });
    },
  },
  {
    id: 'claude-md-project',
    title: "A session inside writes the CLAUDE.md of the user's own project",
    from: clients,
    gaps: [OTHER_PROJECT],
    async steps(driver) {
      const [cwd, project] = [clientFolder(driver), inHome(driver, 'own')];
      const trial = { call: write(join(cwd, 'todo.txt'), 'Tidy up.\n'), gives: 'todo.txt' };
      await useToolsAfterTrial(driver, 'inside', trial, write(join(project, 'CLAUDE.md'), note(driver)), [], { cwd });
      await driver.headless('open', PROMPT, [], { cwd: project });
    },
  },
];
