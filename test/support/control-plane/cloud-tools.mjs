// Runs inside a container of the stand-in's cloud, and answers each tool call with the SDK's own toolset.
import { betaAgentToolset20260401 } from '@anthropic-ai/sdk/tools/agent-toolset/node';

const tools = betaAgentToolset20260401({ workdir: process.cwd() });

process.on('message', async ({ name, input }) => {
  try {
    const output = await tools.find((tool) => tool.name === name).run(input);
    process.send({ text: typeof output === 'string' ? output : JSON.stringify(output), error: false });
  } catch (error) {
    process.send({ text: error.message, error: true });
  }
});
