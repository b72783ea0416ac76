// Hooks on what the user types, and on what the client adds to it.

import { printable } from '../../../../base/text.js';
import { withoutForeignFiles } from '../../boundary-files/search-results.js';
import { ownPartOf, withoutHiddenLines } from '../../client-data/note-filter.js';
import { bridgeTo } from '../bridge.js';
import type { RegisterHook } from '../client-api.js';
import {
  ALLOWED_WHEN_LOCKED,
  checkCommand,
  checkMention,
  checkPrompt,
  wouldCountHiddenNotes,
} from '../input-checks.js';
import type { LiveGuard } from '../live-guard.js';
import { reportBlock } from '../report-block.js';
import { hookFailedMessage } from './failed.js';

export function guardInput(on: RegisterHook, guard: LiveGuard): void {
  /** The entry of the prompt history that was last put in the prompt box. */
  let recalled = '';
  /** A prompt that a locked conversation refused, which the client is about to put back in the box. */
  let refused: string | undefined;
  let memoryFiles: string[] = [];
  const takeRecalled = (): string => {
    const text = recalled;
    recalled = '';
    return text;
  };

  on('prompt.change', async ($, e, next) => {
    if (e.origin.kind === 'history') recalled = e.text;
    // The message says to exit, and a typed `/exit` would be added to the prompt. The up arrow lacks it, so it is shown.
    if (e.origin.kind === 'engine' && e.text.trim() === refused) {
      refused = undefined;
      const client = bridgeTo($);
      client.tell(`Not sent: ${printable(e.text)}`);
      await client.emptyPromptBox();
    }
    return next(e);
  });

  on('prompt.submit', async ($, e, next) => {
    const drop = await checkPrompt(guard, bridgeTo($), e.text, takeRecalled());
    refused = drop && !guard.isAllowed ? e.text.trim() : undefined;
    if (drop) return { drop: await reportBlock($, drop) };
    guard.promptAdmitted = true;
    return next(e);
  }).catch(async ($, e, next) =>
    next.called ? next(e) : { drop: await reportBlock($, hookFailedMessage(next.error)) },
  );

  on('command.run', async ($, e, next) => {
    if (ALLOWED_WHEN_LOCKED.test(e.command)) return next(e);
    const client = bridgeTo($);
    const text = await checkCommand(guard, client, e.command, e.args, takeRecalled());
    if (text) return { text: await reportBlock($, text) };
    if (e.command !== 'context' || !(await wouldCountHiddenNotes(guard, client, memoryFiles))) return next(e);
    // With nowhere to send them, the client estimates the sizes by itself.
    return guard.lock.during(client, () => next(e)).finally(() => guard.check(client, { idle: true }));
  }).catch((_$, e, next) =>
    next.called || ALLOWED_WHEN_LOCKED.test(e.command) ? next(e) : { text: hookFailedMessage(next.error) },
  );

  on('prompt.mention', async ($, e, next) => {
    const deny = await checkMention(guard, bridgeTo($), e.path);
    return deny ? { deny } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { deny: hookFailedMessage(next.error) }));

  on('prompt.context', async ($, e, next) => {
    const memory = e.instructionFiles?.filter(({ kind }) => kind === 'memory') ?? [];
    memoryFiles = memory.map(({ path }) => path);
    if (!e.instructionFiles?.length) return next(e);
    const client = bridgeTo($);
    if (memory.length > 0 || !guard.history) await guard.check(client, { idle: true });
    const clientData = guard.clientData(client);
    // An `@` import in a CLAUDE.md, or an added folder, can bring in another boundary's file.
    const files = (await withoutForeignFiles(clientData.session, e.instructionFiles)).map(async (file) =>
      memory.includes(file) ? { ...file, content: await ownPartOf(clientData, file.path, file.content) } : file,
    );
    return next({ ...e, instructionFiles: await Promise.all(files) });
  }).catch((_$, e, next) =>
    next(
      next.called
        ? e
        : { ...e, instructionFiles: e.instructionFiles?.filter(({ kind, parent }) => kind !== 'memory' && !parent) },
    ),
  );

  on('prompt.attachment', async ($, e, next) => {
    if (!e.text.includes('.md')) return next(e);
    const client = bridgeTo($);
    if (!guard.history) await guard.check(client, { idle: true });
    return next({ ...e, text: await withoutHiddenLines(guard.clientData(client), e.text) });
  }).catch((_$, e, next) => (next.called ? next(e) : { text: null }));
}
