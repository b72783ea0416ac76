import type { Command } from 'commander';
import { defineAdopt } from './adopt.js';
import { defineAudit } from './audit.js';
import { defineBoundary } from './boundary.js';
import { defineCheck } from './check.js';
import { defineCleanup } from './cleanup.js';
import { defineDemo } from './demo.js';
import { defineDoctor } from './doctor.js';
import { defineExec } from './exec.js';
import { defineInit } from './init.js';
import { defineInstall } from './install.js';
import { defineLog } from './log.js';
import { definePurge } from './purge.js';
import { defineRelease } from './release.js';
import { defineReport } from './report.js';
import { defineRun } from './run.js';
import { defineSessions } from './sessions.js';
import { defineShellInit } from './shell-init.js';
import { defineUninstall } from './uninstall.js';
import { defineVerify } from './verify.js';
import { defineWorker } from './worker.js';

/** By heading, in the order of `--help`. A command's file imports what is heavy inside its action. */
export const COMMANDS: Readonly<Record<string, readonly ((program: Command) => void)[]>> = {
  "The guard, which keeps Claude Code's work inside its boundary:": [
    defineInstall,
    defineBoundary,
    defineRun,
    defineExec,
    defineShellInit,
    defineVerify,
    defineDoctor,
    defineSessions,
    defineLog,
    defineAudit,
    defineAdopt,
    defineRelease,
    definePurge,
    defineUninstall,
  ],
  "The check, which tests that an agent's sessions and tenants are apart:": [
    defineInit,
    defineCheck,
    defineCleanup,
    defineWorker,
  ],
  'For both:': [defineDemo, defineReport],
};
