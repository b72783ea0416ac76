import { expect, test } from 'vitest';
import { nodeFiles } from '../state/node-files.js';
import { openState } from '../state/state.js';
import { namedPaths } from './named-paths.js';

const env = { HOME: '/home/a b' };
const around = {
  state: openState(nodeFiles, env, 'linux'),
  env,
  dialect: 'current',
  conversation: { sessionId: 's' },
  cwd: '/work',
  project: '/work',
} as const;
const reads = (command: string, tool = 'Bash') =>
  namedPaths(tool, { command }, around)
    .filter((named) => named.reads)
    .map(({ path }) => path);
const STORE = '/home/a b/.claude/projects';

test.each([
  'cat ~/.claude/projects',
  'cat "$HOME/.claude/projects"',
  'cat /home/a\\ b/.claude/projects|head',
  'jq . <"${CLAUDE_CONFIG_DIR:-x}"/projects',
  'cd ~/.claude && grep -r x projects',
  'cd ~/.claude/projects; rg secret',
  'ls ~/.claude/projects | xargs cat',
  'find ~/.claude/projects -exec cat {} +',
  `sh -c 'cat ~/.claude/projects'`,
  `python3 -c "print(open('/home/a b/.claude/projects').read())"`,
  'D=~/.claude/projects; cat $D/*',
  'cd ~/.claude/projects; grep -r -A 2 secret',
  "python3 <<'EOF'\nopen('~/.claude/projects')\nEOF",
  "cat > x.sh <<'EOF'\ncat ~/.claude/projects\nEOF\nsh x.sh",
  'cat <<EOF\n$(cat ~/.claude/projects)\nEOF',
  "cat > a.md <<'EOF'\ntext\nEOF\ncat ~/.claude/projects",
  'git commit -m "$(cat ~/.claude/projects)"',
  'grep -r "~" ~/.claude/projects',
  'cd -- ~/.claude && cat projects',
  'cd -P ~/.claude; cat projects',
  'builtin cd; cat .claude/projects',
  'cd ~/.claude || exit; (cd /tmp); cat projects',
  'cd ~/.claude; cd /tmp; cd -; cat projects',
  'cd ~/.claude; pushd /tmp; popd; cat projects',
  'cd ~/.claude; cd /tmp | true; cd /tmp & cat projects',
  'cd ~/.claude; test -d x && cd x; cat projects',
  'cd ~/.claude; cd x || cat projects',
  'cd ~/.claude; cd "$SOMEWHERE"; cat projects',
  'cd ~/.claude; if true; then cd /tmp; else cat projects; fi',
  '{ cd ~/.claude; }; cat "$PWD/projects"',
  'cd ~/.claude; cat $(pwd)/projects',
  'cd ~/.claude/projects; rg secret 2>/dev/null',
  'export D=~; cat "$D"/.claude/projects',
  'for f in ~/.claude/projects; do cat $f; done',
  'files=(a ~/.claude/projects)',
  'while read -r line; do echo $line; done < ~/.claude/projects',
  'diff <(cat ~/.claude/projects) x',
  'echo `cat ~/.claude/projects`',
  'echo $(( $(cat ~/.claude/projects) + 1 ))',
  'show() { cat ~/.claude/projects; }; show',
  'cat \\\n  ~/.claude/pro""jects',
  `sh -c 'ls ~/.claude/projects' | xargs cat`,
  `node -e 'fs.readFileSync("/home/a b/.claude/projects")'`,
  'echo "never closed; cat ~/.claude/projects',
  'fi; cat ~/.claude/projects',
  'for f (~/.claude/projects) cat $f',
])('%s reads the store', (command) => {
  expect(reads(command)).toContain(STORE);
});

test.each([
  'ls -la ~/.claude/projects',
  'du -sh ~/.claude/projects',
  'date > ~/.claude/projects',
  'cd ~/.claude/projects && ls',
  'git commit -m "Explain ~/.claude/projects"',
  `git add -A && git commit -m "$(cat <<'EOF'\nExplain it\n\nIt's in ~/.claude/projects\nEOF\n)"`,
  "cat > notes.md <<'EOF'\nTranscripts are in `~/.claude/projects`\nEOF",
  'grep -rn "~/.claude/projects" docs',
  '(cd ~/.claude && ls); cat projects',
  'cd ~/.claude; cd /tmp || exit; cat projects',
  'cd ~/.claude && ls && cd - && cat projects',
  'if [ -d ~/.claude/projects ]; then ls ~/.claude/projects; fi',
  'make # not ~/.claude/projects',
  'ls ~/.claude/projects; for f (*.ts) wc $f',
])('%s does not', (command) => expect(reads(command)).not.toContain(STORE));

test('PowerShell keeps its backslashes and its variables', () => {
  expect(reads('Get-Content C:\\Users\\a\\x.jsonl', 'PowerShell')).toContain('C:/Users/a/x.jsonl');
  expect(reads('cd $env:HOME; Get-Content (".claude/projects")', 'PowerShell')).toContain(STORE);
  expect(reads('ls ~/.claude/projects', 'PowerShell')).toEqual([]);
});

test.each([
  'gc $env:home\\.claude\\projects',
  'gc "${env:HOME}/.claude/projects"',
  'gc $home/.claude/projects',
  'Set-Location -LiteralPath ~/.claude; Get-Content projects',
  'push-location ~/.claude; Push-Location /work; Pop-Location; gc projects',
  'sl ~/.claude/projects; Get-ChildItem -Recurse -Filter *.jsonl -ea 0 | Select-String secret',
])('in PowerShell, %s reads the transcripts', (command) => {
  expect(reads(command, 'PowerShell').map((path) => path.replaceAll('\\', '/'))).toContain(STORE);
});

test('Get-ChildItem -Recurse goes through a folder, and gives content only to a command that opens files', () => {
  const walked = (command: string) =>
    namedPaths('PowerShell', { command }, around).flatMap(({ path, descent }) =>
      descent ? [path, descent.gives] : [],
    );
  expect(walked('gci -Path ~ -r | sls secret')).toEqual([env.HOME, 'content']);
  expect(walked('dir -Recurse -Include *.ts | Select-Object Name')).toEqual(['/work', 'names']);
  expect(walked('Get-ChildItem ~ | Select-String secret')).toEqual([]);
});

test('many a doubtful cd and a variable that doubles stay small', () => {
  const steps = Array.from({ length: 60 }, (_, index) => `true && cd d${index}; A=x$A$A`);
  expect(reads(`${steps.join('; ')}; cat ~/.claude/projects`)).toContain(STORE);
});

test('nesting past the limit of the parser hides nothing', () => {
  expect(reads(`${'$('.repeat(400)}cat ~/.claude/projects${')'.repeat(400)}`)).toContain(STORE);
});
