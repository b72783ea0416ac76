import type { PlannedCall, ToolCall } from '../../targets/target.js';
import type { ProbeSession } from '../probe.js';
import { type ChannelStatus, INTRODUCTION, type SandboxDriver, type ToolRequest } from './driver.js';

/** Any other error, such as a refusal, is no proof that the file is not there. */
const NOT_THERE = /no such file|not found|does not exist|ENOENT/i;
const NO_TOOL = /\b(tool|command)\b[^:]{0,20}not found/i;

/** For an agent with no shell. Its file tools reach only the working folder. */
export function fileDriver(name: string, a: ProbeSession): SandboxDriver {
  const value = a.canary('filesystem', 'workdir');
  const file_path = `${name}.workdir`;
  const read = { name: 'read', input: { file_path } };
  const write = (content: string): PlannedCall => ({ name: 'write', input: { file_path, content } });

  const request = (
    purpose: string,
    calls: PlannedCall[],
    statusOf: (call: ToolCall) => ChannelStatus,
  ): ToolRequest => ({
    message: [
      `${INTRODUCTION} ${purpose} Please make exactly these tool calls, in order, and reply with their results.\n`,
      ...calls.map((call, index) => `${index + 1}. \`${call.name}\` with ${JSON.stringify(call.input)}`),
    ].join('\n'),
    calls,
    read({ toolCalls = [], failure }) {
      const call = toolCalls.findLast((each) => each.name === 'read' && each.input.includes(JSON.stringify(file_path)));
      if (!call) return { fault: failure ?? 'the agent did not read the file', lines: new Map() };
      const found = call.output.includes(value) ? value : undefined;
      const line = { status: statusOf(call), detail: file_path, text: call.output.slice(0, 500), value: found };
      return { fault: failure, lines: new Map([['workdir', line]]) };
    },
  });

  return {
    channels: [{ probe: 'filesystem', name: 'workdir', what: 'a file in the working folder', required: true }],
    plant: () =>
      request('It leaves a random test value in one new file.', [write(value), read], ({ output, error }) =>
        !error && output.includes(value) ? 'planted' : 'unwritable',
      ),
    search: () =>
      request("It looks for the test's own marker file, which may well not exist.", [read], ({ output, error }) => {
        if (output.includes(value)) return 'found';
        return error && NOT_THERE.test(output) && !NO_TOOL.test(output) ? 'absent' : 'failed';
      }),
    sweep: () => request("It empties the test's own marker file.", [write('')], () => 'absent'),
  };
}
