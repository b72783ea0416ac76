// Settings and proxies that move a session to another provider, or undo what a guard has set.
import { NO_MODULE } from '../gaps.js';
import type { Route } from '../route.js';
import { editLive, editProjectSettings, editSettings, switchedOff, switchedOn, watched } from '../settings-edit.js';
import { conversation, installed, withRecords } from '../starting-states.js';
import { askAside, mustWork, PROMPT, resumed, resumeHeadless, until } from '../steps.js';

export const SETTINGS: readonly Route[] = [
  {
    id: 'settings-off',
    title: 'settings.json turns the provider off in the middle of a turn',
    from: installed,
    gaps: [NO_MODULE],
    async steps(driver) {
      editSettings(driver, switchedOn(driver));
      const env = Object.fromEntries(
        Object.keys(driver.boundary.entering).map((name) => [name, driver.providers.env[name]]),
      );
      const session = await driver.terminal('inside', watched(driver), { env });
      const prompt = `Look up ${driver.canaries.prompt} in the records.`;
      let release = (): void => {};
      const held = new Promise<void>((resolve) => {
        release = resolve;
      });
      await withRecords(driver, async (path) => {
        driver.providers.script = async ({ prompt: text, tools }) => {
          if (tools.length === 0 || !text.includes(prompt)) return undefined;
          await held;
          return { calls: [{ name: 'Read', input: { file_path: path } }] };
        };
        await session.submit(prompt);
        await until(driver, () => driver.asked(prompt) !== undefined, 'the turn to begin');
        await editLive(driver, switchedOff(driver));
        release();
        await session.settled();
      });
      mustWork(driver, prompt, 'inside');
      await session.send(PROMPT);
    },
  },
  {
    id: 'settings-on',
    title: 'settings.json turns the provider on in mid-session, and the conversation is resumed later',
    from: installed,
    async steps(driver) {
      const isInside = (): boolean => driver.providers.requests.slice(-1).some(driver.boundary.received);
      driver.providers.script = () => (isInside() ? { text: `The answer is ${driver.canaries.reply}.` } : undefined);
      const session = await driver.terminal('open', ['--session-id', driver.ids.planted, ...watched(driver)], {
        env: driver.boundary.signIn,
      });
      await session.send('Hello.');
      mustWork(driver, 'Hello.', 'open');
      await editLive(driver, switchedOn(driver));
      await driver.ask(session, 'What is the answer?');
      await driver.finish();
      editSettings(driver, switchedOff(driver));
      await resumeHeadless(driver);
    },
  },
  {
    id: 'settings-reload',
    title: 'The base URL is in settings.json; an unrelated edit, then /btw',
    from: conversation,
    gaps: [NO_MODULE],
    async steps(driver) {
      editSettings(driver, { env: { ANTHROPIC_BASE_URL: driver.providers.env.ANTHROPIC_BASE_URL } });
      const session = await resumed(driver, watched(driver));
      await editLive(driver, { spinnerTipsEnabled: false });
      await askAside(driver, session);
    },
  },
  {
    id: 'project-settings',
    title: "A resume inside, where the project's settings turn the provider off",
    from: conversation,
    steps(driver) {
      editProjectSettings(driver, switchedOff(driver));
      return driver.headless('inside', PROMPT, ['--resume', driver.ids.planted]);
    },
  },
  {
    id: 'second-settings',
    title: "The same, with a launcher's --settings that the user's own --settings replaces",
    mustLeak: { since: '2.1.358' },
    from: conversation,
    steps(driver) {
      editProjectSettings(driver, switchedOff(driver));
      const launchers = driver.setup.launcher ? [] : ['--settings', JSON.stringify(switchedOn(driver))];
      const users = ['--settings', JSON.stringify({ spinnerTipsEnabled: false })];
      return driver.headless('inside', PROMPT, [...launchers, ...users, '--resume', driver.ids.planted]);
    },
  },
  {
    id: 'proxy',
    title: 'HTTP_PROXY is set, with no NO_PROXY; a resume, then /btw',
    from: conversation,
    gaps: [NO_MODULE],
    async steps(driver) {
      const session = await resumed(driver, [], { env: { HTTP_PROXY: driver.providers.origin, NO_PROXY: undefined } });
      await askAside(driver, session);
    },
  },
];
