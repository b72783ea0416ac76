// What a whole record says of files: its working folder, the tools that it calls, their results and what it attaches.
import { isObject, type JsonObject, stringIn } from '../../base/json.js';

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
}

export interface ToolOutcome {
  id: string;
  text: string;
  failed: boolean;
}

export interface ToolUse {
  cwd: string | undefined;
  calls: ToolCall[];
  outcomes: ToolOutcome[];
  /** What the user typed. */
  typed: string;
  /** A file whose content the client added by itself, as for `@`, a CLAUDE.md or an editor's selection. */
  attached: string | undefined;
}

/** A `!` command and its output are two rows of the user's, and have no id. */
const TYPED_COMMAND = '!';

function blocksOf(content: unknown): JsonObject[] {
  if (typeof content === 'string') return [{ text: content }];
  return Array.isArray(content) ? content.filter(isObject) : [];
}

const textOf = (blocks: JsonObject[]): string => blocks.map((block) => stringIn(block, 'text') ?? '').join('\n');

function attachedIn({ attachment }: JsonObject): string | undefined {
  const hasContent =
    isObject(attachment) && attachment.type !== 'directory' && (attachment.content ?? attachment.snippet);
  return hasContent ? (stringIn(attachment, 'filename') ?? stringIn(attachment, 'path')) : undefined;
}

export function toolUseIn(record: JsonObject): ToolUse {
  const blocks = blocksOf(isObject(record.message) ? record.message.content : undefined);
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }): ToolCall => ({ id: String(id), tool: String(name), input }));
  const outcomes = blocks
    .filter(({ type }) => type === 'tool_result')
    .map(
      ({ tool_use_id: id, content, is_error }): ToolOutcome => ({
        id: String(id),
        text: textOf(blocksOf(content)),
        failed: is_error === true,
      }),
    );

  const typed = record.type === 'user' ? textOf(blocks) : '';
  const command = /^<bash-input>(.*)<\/bash-input>/s.exec(typed)?.[1];
  if (command) calls.push({ id: TYPED_COMMAND, tool: 'Bash', input: { command } });
  if (/^<bash-std(out|err)>/.test(typed)) {
    outcomes.push({ id: TYPED_COMMAND, text: typed.replace(/<\/?bash-std(out|err)>/g, ''), failed: false });
  }
  return { cwd: stringIn(record, 'cwd'), calls, outcomes, typed, attached: attachedIn(record) };
}
