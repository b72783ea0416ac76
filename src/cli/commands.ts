import type { Command } from 'commander';
import { defineAdopt } from './adopt.js';
import { defineAudit } from './audit.js';
import { defineCheck } from './check.js';
import { defineCleanup } from './cleanup.js';
import { defineDemo } from './demo.js';
import { defineDoctor } from './doctor.js';
import { defineInit } from './init.js';
import { defineInstall } from './install.js';
import { defineRelease } from './release.js';
import { defineReport } from './report.js';
import { defineRun } from './run.js';
import { defineShellInit } from './shell-init.js';
import { defineUninstall } from './uninstall.js';
import { defineVerify } from './verify.js';
import { defineWorker } from './worker.js';

/** In the order of `--help`. A command's file imports what is heavy inside its action. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  defineDemo,
  defineCheck,
  defineInit,
  defineCleanup,
  defineWorker,
  defineVerify,
  defineInstall,
  defineUninstall,
  defineRun,
  defineShellInit,
  defineDoctor,
  defineAudit,
  defineAdopt,
  defineRelease,
  defineReport,
];
