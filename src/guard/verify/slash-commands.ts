import { KEYS } from '../client/terminal.js';
import type { Driver } from './driver.js';

const MENU_LINE = /^ +(?:❯ )?\/([\w:-]+)(?= {2}| \(|$)/gm;

/** The client's slash commands, read from the menu that `/` opens. */
export async function slashCommands(driver: Driver): Promise<string[]> {
  const session = await driver.terminal('open', []);
  const shown = (): string[] => Array.from(session.screen().matchAll(MENU_LINE), (match) => match[1] ?? '');
  await session.type('/');
  await session.waitFor(() => shown().length > 0, 'the menu of commands');
  await session.settled();
  const names = new Set(shown());
  // The list wraps around, so one step up shows its last page. It scrolls only once the cursor is well into it.
  await session.press(KEYS.up);
  for (const name of shown()) names.add(name);
  for (let stalls = 0; stalls < 2; ) {
    const known = names.size;
    await session.press(KEYS.down.repeat(shown().length - 1));
    for (const name of shown()) names.add(name);
    stalls = names.size === known ? stalls + 1 : 0;
  }
  return [...names].sort();
}
