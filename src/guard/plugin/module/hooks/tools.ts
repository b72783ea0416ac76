// Hooks on tool calls and on the user's own `!` commands.

import { bridgeTo } from '../bridge.js';
import type { AppendedRow, RegisterHook } from '../client-api.js';
import type { LiveGuard } from '../live-guard.js';
import { checkShellOutput, runTool } from '../tool-checks.js';
import { hookFailedMessage } from './failed.js';

export function guardTools(on: RegisterHook, guard: LiveGuard): void {
  /** The `!` command whose output is the next row. */
  let command = '';
  const textOf = ({ message }: AppendedRow): string => message.content.map(({ text }) => text ?? '').join('');
  const isOutput = (row: AppendedRow): boolean => textOf(row).startsWith('<bash-stdout>');
  const withheld = (row: AppendedRow, reason: string): AppendedRow => ({
    ...row,
    message: {
      ...row.message,
      content: [{ type: 'text', text: `<bash-stdout></bash-stdout><bash-stderr>${reason}</bash-stderr>` }],
    },
  });

  // The result is checked too, so a failure refuses even after the tool has run.
  on('tool.call', ($, e, next) => runTool(guard, bridgeTo($), e, () => next(e))).catch((_$, _e, next) => ({
    deny: hookFailedMessage(next.error),
  }));

  on('session.append', { door: 'command' }, async ($, e, next) => {
    command = /^<bash-input>(.*)<\/bash-input>$/s.exec(textOf(e))?.[1] ?? command;
    const reason = isOutput(e) && (await checkShellOutput(guard, bridgeTo($), command, textOf(e)));
    return next(reason ? withheld(e, reason) : e);
  }).catch((_$, e, next) => next(next.called || !isOutput(e) ? e : withheld(e, hookFailedMessage(next.error))));
}
