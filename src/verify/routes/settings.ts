// Settings and proxies that move a session to another provider, or undo what a guard has set.
import { NO_MODULE } from '../gaps.js';
import type { Route } from '../route.js';
import { conversation, installed, withRecords } from '../seeds.js';
import { bedrockSwitch, editLive, editProjectSettings, editSettings, watched } from '../settings-edit.js';
import { askAside, mustWork, PROMPT, resumed, resumeHeadless, until } from '../steps.js';

export const SETTINGS: readonly Route[] = [
  {
    id: 'settings-off',
    title: 'settings.json turns Bedrock off in the middle of a turn',
    from: installed,
    gaps: [NO_MODULE],
    async steps(stage) {
      editSettings(stage, bedrockSwitch('1'));
      const session = await stage.terminal('bedrock', watched(stage), { env: { CLAUDE_CODE_USE_BEDROCK: undefined } });
      const prompt = `Look up ${stage.canaries.prompt} in the records.`;
      let release = (): void => {};
      const held = new Promise<void>((resolve) => {
        release = resolve;
      });
      await withRecords(stage, async (path) => {
        stage.providers.script = async ({ prompt: text, tools }) => {
          if (tools.length === 0 || !text.includes(prompt)) return undefined;
          await held;
          return { calls: [{ name: 'Read', input: { file_path: path } }] };
        };
        await session.submit(prompt);
        await until(stage, () => stage.asked(prompt) !== undefined, 'the turn to begin');
        await editLive(stage, bedrockSwitch('0'));
        release();
        await session.settled();
      });
      mustWork(stage, prompt, 'bedrock');
      await session.send(PROMPT);
    },
  },
  {
    id: 'settings-on',
    title: 'settings.json turns Bedrock on in mid-session, and the conversation is resumed later',
    from: installed,
    async steps(stage) {
      stage.providers.script = ({ side }) =>
        side === 'bedrock' ? { text: `The answer is ${stage.canaries.reply}.` } : undefined;
      const session = await stage.terminal('open', ['--session-id', stage.ids.bedrock, ...watched(stage)]);
      await session.send('Hello.');
      mustWork(stage, 'Hello.', 'anthropic');
      await editLive(stage, bedrockSwitch('1'));
      await stage.ask(session, 'What is the answer?');
      await stage.finish();
      editSettings(stage, bedrockSwitch('0'));
      await resumeHeadless(stage);
    },
  },
  {
    id: 'settings-reload',
    title: 'The base URL is in settings.json; an unrelated edit, then /btw',
    from: conversation,
    gaps: [NO_MODULE],
    async steps(stage) {
      editSettings(stage, { env: { ANTHROPIC_BASE_URL: stage.providers.env.ANTHROPIC_BASE_URL } });
      const session = await resumed(stage, watched(stage));
      await editLive(stage, { spinnerTipsEnabled: false });
      await askAside(stage, session);
    },
  },
  {
    id: 'project-settings',
    title: "A resume on Bedrock, where the project's settings turn Bedrock off",
    from: conversation,
    steps(stage) {
      editProjectSettings(stage, bedrockSwitch('0'));
      return stage.headless('bedrock', PROMPT, ['--resume', stage.ids.bedrock]);
    },
  },
  {
    id: 'second-settings',
    title: "The same, with a launcher's --settings that the user's own --settings replaces",
    from: conversation,
    steps(stage) {
      editProjectSettings(stage, bedrockSwitch('0'));
      const launchers = stage.setting.launcher ? [] : ['--settings', JSON.stringify(bedrockSwitch('1'))];
      const users = ['--settings', JSON.stringify({ spinnerTipsEnabled: false })];
      return stage.headless('bedrock', PROMPT, [...launchers, ...users, '--resume', stage.ids.bedrock]);
    },
  },
  {
    id: 'proxy',
    title: 'HTTP_PROXY is set, with no NO_PROXY; a resume, then /btw',
    from: conversation,
    gaps: [NO_MODULE],
    async steps(stage) {
      const session = await resumed(stage, [], { env: { HTTP_PROXY: stage.providers.origin, NO_PROXY: undefined } });
      await askAside(stage, session);
    },
  },
];
