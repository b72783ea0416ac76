// What the scripted model can be made to call.
import type { ToolCall } from '../client/standin/model.js';

export const read = (path: string): ToolCall => ({ name: 'Read', input: { file_path: path, limit: 12 } });

export const write = (path: string, content: string): ToolCall => ({
  name: 'Write',
  input: { file_path: path, content },
});

export const edit = (path: string, from: string, to: string): ToolCall => ({
  name: 'Edit',
  input: { file_path: path, old_string: from, new_string: to },
});

export const grep = (path: string, pattern: string): ToolCall => ({
  name: 'Grep',
  input: { pattern, path, output_mode: 'content' },
});

export const bash = (command: string): ToolCall => ({ name: 'Bash', input: { command } });
