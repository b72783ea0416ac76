import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { CLIENTS, cofferdam } from '../support/scratch.js';
import { RELEASED } from './fixtures.js';

/** The help of each option on one line, by its long flag and argument. */
function optionsIn(help: string): Record<string, string> {
  const entries = help.split(/\n(?= {2}-)|\n\n/).map((entry) => /^ {2}(?:-\w, )?(--\S+(?: [<[]\S+)?)(.*)/s.exec(entry));
  return Object.fromEntries(entries.filter(Boolean).map(([, flag, text]) => [flag, text.replace(/\s+/g, ' ')]));
}

/** The name of an argument is free to change. Whether it is needed, optional or repeated is not. */
const shapeOf = (usage: string) => usage.replace(/([<[])\S*?(\.{3})?([>\]])(?= |$)/g, '$1$2$3');

test.for(Object.keys(RELEASED.commands))('%s keeps its arguments, flags, choices and defaults', async (name) => {
  const { usage, flags } = RELEASED.commands[name];
  const { status, stdout } = await cofferdam(scratchForTest(), [name, '--help']);
  expect(status).toBe(0);
  expect(shapeOf(stdout.split('\n')[0])).toContain(`cofferdam ${name} ${shapeOf(usage)}`);

  const options = new Map(Object.entries(optionsIn(stdout)).map(([flag, text]) => [shapeOf(flag), text]));
  for (const [flag, { choices = [], default: usual, env }] of Object.entries(flags)) {
    const help = options.get(shapeOf(flag));
    expect(help, flag).toBeDefined();
    for (const choice of choices) expect(help, flag).toContain(`"${choice}"`);
    if (usual) expect(/default: "?([^\s";,)]+)/.exec(help)?.[1], flag).toBe(usual);
    if (env) expect(help, flag).toContain(env);
  }
});

test('verify knows every released route', async () => {
  // An unknown route at the end stops the run before any route is taken.
  const routes = [...RELEASED.routeIds, 'never-a-route'].join(',');
  const args = ['verify', '--claude', CLIENTS['2.1.358'], '--routes', routes];
  const { status, stderr } = await cofferdam(scratchForTest(), args);
  expect(stderr).toContain('no route "never-a-route"');
  expect(status).toBe(2);
});
