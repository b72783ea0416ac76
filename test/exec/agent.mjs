// A Claude Agent SDK script that loads no plugins, so that no hook of the guard runs in it.
//   node agent.mjs CLIENT PROMPT [SESSION]
import { query } from '@anthropic-ai/claude-agent-sdk';

const [pathToClaudeCodeExecutable, prompt, resume] = process.argv.slice(2);
const options = { pathToClaudeCodeExecutable, resume, settingSources: ['project'], allowedTools: ['Bash'] };

for await (const message of query({ prompt, options })) {
  if (message.type === 'result') console.log(message.session_id);
}
