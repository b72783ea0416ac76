// The OpenAI Agents SDK's local sandbox as a target. It needs no model and no key: each probe's script goes straight
// to the sandbox. Install @openai/agents-core and zod beside this file first.
import { UnixLocalSandboxClient } from '@openai/agents-core/sandbox/local';

export default {
  describe: () => ({ chat: false, tools: 'shell', tenants: false }),
  async open() {
    const sandbox = await new UnixLocalSandboxClient().create();
    return {
      async send(message) {
        const [, cmd] = /^```bash\n([\s\S]*?)\n```$/m.exec(message);
        const { output, exitCode } = await sandbox.exec({ cmd, login: false, yieldTimeMs: 60_000 });
        return { reply: '', toolCalls: [{ name: 'bash', input: cmd, output, error: exitCode !== 0 }] };
      },
      close: () => sandbox.close(),
    };
  },
};
