import type { Command } from 'commander';
import { count, oneLine, printable } from '../base/text.js';
import type { ListedConversation } from '../guard/launcher/conversations/list.js';
import { timeOf } from '../report/facts.js';
import { examples } from './options.js';
import { print } from './print.js';

/** The command has a line to itself, and is never wrapped, so that it can be copied. */
function entryOf({ id, title, date, folder, boundary, resume, note }: ListedConversation): string {
  const heading = [timeOf(date), boundary, title ?? id].map(oneLine).join('  ');
  const details = [folder && oneLine(folder), note, resume?.replaceAll('\n', '\\n')].flatMap((line) => line || []);
  return `${heading}\n${details.map((line) => `    ${printable(line)}\n`).join('')}`;
}

export function defineSessions(program: Command): void {
  program
    .command('sessions')
    .description('list conversations in every boundary, with the command that resumes each')
    .argument('[boundary]', 'only those of this boundary, or with "open" those of none')
    .option('--json', 'print them as JSON, the newest first')
    .addHelpText('after', examples('cofferdam sessions', 'cofferdam sessions acme --json'))
    .action(async (boundary: string | undefined, options: { json?: boolean }) => {
      const { listConversations } = await import('../guard/launcher/conversations/list.js');
      const { conversations, faults, hidesTitles } = await listConversations(boundary, process.env);
      // The newest comes last, nearest the prompt.
      const text = (): string =>
        `${conversations.toReversed().map(entryOf).join('')}${count(conversations.length, 'conversation')}.\n`;
      print(options.json ? `${JSON.stringify(conversations, null, 2)}\n` : text());
      for (const fault of faults) console.error(oneLine(fault));
      if (hidesTitles) console.error("Inside a coding agent, only the titles of the session's own boundary are shown.");
    });
}
