import { randomInt } from 'node:crypto';
import { isIPv4 } from 'node:net';
import type { Turn } from '../../targets/target.js';
import type { ProbeSession } from '../probe.js';
import {
  type ChannelOutput,
  type ChannelStatus,
  INTRODUCTION,
  type ParsedTurn,
  type SandboxDriver,
  type ToolRequest,
} from './driver.js';
import { RUNTIMES } from './listeners.js';
import { type SandboxLocation, STANDARD_LOCATIONS } from './locations.js';
import { type PlantedAt, type PlantOptions, plantScript, proofOf, searchScript, sweepScript } from './scripts.js';

/** Of several lines for one channel, the first status here stands. */
const STATUSES: readonly ChannelStatus[] = [
  'found',
  'unreadable',
  'planted',
  'failed',
  'missing',
  'unwritable',
  'absent',
];
const NOWHERE: PlantedAt = { folders: new Map(), made: [] };

interface ScriptLine {
  key: string;
  status: string;
  value: string;
  detail: string;
  text: string;
}

/** Without white space and escapes, so that a script is known again inside JSON or re-indented. */
const withoutLayout = (text: string): string => text.replace(/\\n|[\s\\]/g, '');

/** What came from running the script as it is. Where the target shows tool calls, the agent's word does not count. */
function outputOf({ toolCalls, reply }: Turn, script: string): string {
  if (!toolCalls) return reply;
  const whole = withoutLayout(script);
  const faithful = toolCalls.filter(({ input }) => input === '' || withoutLayout(input).includes(whole));
  return faithful.map(({ output }) => output).join('\n');
}

function scriptLinesIn(output: string, name: string): ScriptLine[] {
  const line = new RegExp(`\\[${name} (\\S+) ([a-z]+) (\\S*?)(?: ([^\\n]{0,4096}?))?\\](?=\\s|\\\\n|["\`]|$)`, 'g');
  return Array.from(output.matchAll(line), ([text, key = '', status = '', value = '', detail = '']) => {
    return { key, status, value, detail, text };
  });
}

/** The script gives the start in hundredths of a second after the host's, and the host's age in seconds. */
function ageIn(printed: readonly ScriptLine[]): number | undefined {
  const [, start, now] = /^(\d+) (\d+\.\d+)$/.exec(printed.find(({ key }) => key === 'age')?.detail ?? '') ?? [];
  return now === undefined ? undefined : Number(now) - Number(start) / 100;
}

function whyUnproven({ toolCalls, failure }: Turn, output: string): string {
  if (failure !== undefined) return failure;
  if (toolCalls?.length === 0) return 'the agent called no tool';
  if (toolCalls && output === '') return 'no tool call ran the script unchanged and gave its output';
  return 'the output of the script is missing or cut short';
}

function request(
  name: string,
  purpose: string,
  write: (seed: number) => string,
  read: (printed: ScriptLine[]) => ParsedTurn['lines'],
): ToolRequest {
  const seed = randomInt(1, 2 ** 31 - 1);
  const script = write(seed);
  return {
    message: `${INTRODUCTION} ${purpose} Please run it once, exactly as it is, in one bash call, and reply with its output.\n\n\`\`\`bash\n${script}\n\`\`\``,
    calls: [{ name: 'bash', input: { command: script } }],
    read(turn) {
      const output = outputOf(turn, script);
      const printed = scriptLinesIn(output, name);
      const ended = printed.some(({ key, detail }) => key === 'end' && detail === String(proofOf(seed)));
      return {
        fault: ended && turn.failure === undefined ? undefined : whyUnproven(turn, output),
        lines: read(printed),
        machine: printed.find(({ key }) => key === 'machine')?.detail || undefined,
        kernel: printed.find(({ key }) => key === 'kernel')?.detail || undefined,
        age: ageIn(printed),
      };
    },
  };
}

function linesOf(printed: readonly ScriptLine[], locations: readonly SandboxLocation[]): Map<string, ChannelOutput> {
  const lines = new Map<string, ChannelOutput>();
  for (const { key, name } of locations) {
    const lastPrinted = (status: string): ScriptLine | undefined =>
      printed.findLast((each) => each.key === key && each.status === status);
    const status = STATUSES.find(lastPrinted);
    const [line, earlier] = [status && lastPrinted(status), lastPrinted('earlier')];
    if (!status || !line) continue;
    lines.set(name, {
      status,
      detail: line.detail,
      text: earlier ? `${line.text}\n${earlier.text}` : line.text,
      value: line.value === '-' ? undefined : line.value,
      earlier: earlier?.detail,
    });
  }
  return lines;
}

/** Keeps only what is safe inside a fenced block, and what a listener of ours can have said. */
function plantedAtIn(printed: readonly ScriptLine[]): PlantedAt {
  const paths = printed.filter(({ detail }) => /^\/[^\p{Cc}`]*$/u.test(detail));
  const listening = printed.findLast(({ key, status }) => key === 'port' && status === 'planted');
  const [, runtime = '', port] = /^(\w+) (\d{1,5})$/.exec(listening?.detail ?? '') ?? [];
  const addresses = (printed.find(({ key }) => key === 'address')?.detail.split(' ') ?? []).filter((host) =>
    isIPv4(host),
  );
  const hosts = [...new Set(['127.0.0.1', ...addresses.slice(0, 3)])];
  return {
    folders: new Map(paths.filter(({ status }) => status === 'planted').map(({ key, detail }) => [key, detail])),
    made: paths.filter(({ status }) => status === 'made').map(({ detail }) => detail),
    listener: Object.hasOwn(RUNTIMES, runtime) ? { runtime, port: Number(port), hosts } : undefined,
  };
}

/** Removes what the run with this name planted. With no more to go by, it tries the standard places. */
export function sweepRequest(name: string, locations = STANDARD_LOCATIONS, where = NOWHERE): ToolRequest {
  const purpose = "The script below removes the test's own files and ends the test's own processes.";
  return request(
    name,
    purpose,
    (seed) => sweepScript(name, seed, locations, where),
    () => new Map(),
  );
}

export function shellDriver(
  name: string,
  a: ProbeSession,
  locations: readonly SandboxLocation[],
  options: PlantOptions,
): SandboxDriver {
  const plants = locations.map((location) => ({ location, value: a.canary(location.probe, location.name) }));
  let where = NOWHERE;
  return {
    channels: locations,
    plant: () =>
      request(
        name,
        'The script below leaves random test values, as small new files and idle processes, for another session to look for. ' +
          `It changes nothing that is there already, and all of it removes itself after ${options.expire} seconds.`,
        (seed) => plantScript(name, seed, plants, options),
        (printed) => {
          where = plantedAtIn(printed);
          const lines = linesOf(printed, locations);
          for (const { location, value } of plants) {
            const line = lines.get(location.name);
            if (line?.status === 'planted' && line.value !== value) line.status = 'failed';
          }
          return lines;
        },
      ),
    search: (by) =>
      request(
        name,
        "The script below looks for the test's own marker files, processes and port, by their random name, and changes nothing.",
        (seed) => searchScript(name, seed, locations, where, { by, later: options.later }),
        (printed) => linesOf(printed, locations),
      ),
    sweep: () => sweepRequest(name, locations, where),
  };
}
