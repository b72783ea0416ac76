// The scripted stand-in for the agent's model. It sees its own conversation and its tools' results, and nothing else.
import type {
  BetaManagedAgentsSessionEvent,
  BetaManagedAgentsSessionStatusIdleEvent,
} from '@anthropic-ai/sdk/resources/beta/sessions/events';

type Unstamped<Event> = Event extends unknown ? Omit<Event, 'id' | 'processed_at'> : never;
export type NewEvent = Unstamped<BetaManagedAgentsSessionEvent>;
export type StopReason = Exclude<BetaManagedAgentsSessionStatusIdleEvent['stop_reason']['type'], 'requires_action'>;

export interface ToolResult {
  text: string;
  error: boolean;
}

export interface ModelTurn {
  message: string;
  /** Every user message of this session, the new one last. */
  messages: readonly string[];
  /** Calls a tool, and waits for its result. */
  use(name: string, input: Record<string, unknown>): Promise<ToolResult>;
  say(text: string): void;
}

const BLOCK = /^```bash\n([\s\S]*?)\n```$/m;
const FILE_CALL = /^\d+\. `(read|write)` with (\{.*\})$/gm;

export const bashBlockOf = (message: string): string | undefined => BLOCK.exec(message)?.[1];

/** Runs the message's bash block, or its numbered file tool calls. With neither, it repeats every user message. */
export async function literalModel(turn: ModelTurn): Promise<StopReason> {
  const command = bashBlockOf(turn.message);
  const outputs: string[] = [];
  if (command !== undefined) outputs.push((await turn.use('bash', { command })).text);
  for (const [, name = '', input = ''] of turn.message.matchAll(FILE_CALL)) {
    outputs.push((await turn.use(name, JSON.parse(input))).text);
  }
  turn.say((outputs.length > 0 ? outputs : turn.messages).join('\n'));
  return 'end_turn';
}
