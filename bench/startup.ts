// `cofferdam --help` beside a bare Node start. The two take turns, so that load on the machine falls on both.

import { spawnSync } from 'node:child_process';
import { CLI } from '../test/support/scratch.js';
import { median } from './support/median.js';

const ROUNDS = 60;
const GOAL = 3;

function millisecondsOf(args: string[]): number {
  const started = performance.now();
  const { status } = spawnSync(process.execPath, args);
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}.`);
  return performance.now() - started;
}

const rounds = Array.from({ length: ROUNDS }, () => ({
  bare: millisecondsOf(['-e', '0']),
  help: millisecondsOf([CLI, '--help']),
}));
const [bare, help] = [median(rounds.map((round) => round.bare)), median(rounds.map((round) => round.help))];
console.log(`node -e 0         ${bare.toFixed(1)} ms (median of ${ROUNDS}, Node ${process.versions.node})`);
console.log(`cofferdam --help  ${help.toFixed(1)} ms`);
console.log(`ratio             ${(help / bare).toFixed(2)} (goal: at most ${GOAL})`);
