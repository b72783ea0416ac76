// Runs under Wine: starts the line in a job file, and replaces the job with its result. From here the line gets real
// Windows pipes and the variables as they are given, and from the host it would get neither.
const { spawnSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');

const file = process.argv[2];
const { line, cwd, env } = JSON.parse(readFileSync(file, 'utf8'));
// Windows spells it `Path`, and Wine `PATH`.
const { PATH: Path, ...inherited } = process.env;
const options = { cwd, env: { ...inherited, Path, ...env }, shell: true, windowsHide: true, encoding: 'utf8' };
const { status, stdout, stderr } = spawnSync(line, options);
writeFileSync(file, JSON.stringify({ status, stdout, stderr }));
