import { expect, test } from 'vitest';
import { nodeFiles } from '../../state/node-files.js';
import { openState } from '../../state/state.js';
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
const reads = (command: string) =>
  namedPaths('Bash', { command }, around)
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
])('%s does not', (command) => expect(reads(command)).not.toContain(STORE));
