// The in-process layer. The client skips a hook that throws or runs too long, so each gate has a `.catch` that refuses.
import { stringIn } from '../../base/json.js';
import { failure, LOCKED_CONTEXT } from '../guard.js';
import { ownPartOf, withoutHiddenLines } from '../stores/notes.js';
import type { Appended, On, Step, StepStream } from './client-api.js';
import {
  gateCommand,
  gateMention,
  gatePrompt,
  gateReload,
  gateSend,
  greet,
  WAYS_OUT,
  warnOfSwitches,
  wouldCountHiddenNotes,
} from './gates.js';
import { hostOf } from './host.js';
import { LiveGuard } from './live-guard.js';
import { gateShellOutput, runTool } from './tool-gate.js';

function broke(error: unknown): string {
  return failure(`A hook failed: ${stringIn(error, 'message') ?? stringIn(error, 'kind') ?? 'no cause was given'}.`);
}

/** Ends a turn with our words in place of the model's, and sends no request. */
async function* refuseStep({ turnId, index }: Step, reason: string): StepStream {
  yield { kind: 'text', index: 0, text: reason };
  return { turnId, index, answer: reason, toolUses: [], stopReason: 'end_turn', usage: null };
}

function guardConversation(on: On, guard: LiveGuard): void {
  on('classic.SessionStart', async ($, e, next) => {
    const host = hostOf($);
    await host.setLive(await host.pid());
    if (e.source !== 'compact') guard.arrived(e.session_id, { source: e.source, transcript: e.transcript_path });
    const block = await guard.preview(host, e.session_id).catch(() => undefined);
    const answer = await next(e);
    return block ? { ...answer, additionalContext: [...(answer.additionalContext ?? []), LOCKED_CONTEXT] } : answer;
  }).catch((_$, e, next) => next(e));

  on('session.start', async ($, e, next) => {
    const host = hostOf($);
    guard.interactive = e.isInteractive;
    await Promise.all([greet(guard, host), host.pid().then(host.setLive), warnOfSwitches(host)]);
    return next(e);
  }).catch(async ($, e, next) => {
    await guard.setLock(hostOf($), true);
    return next(e);
  });

  on('session.load', async ($, e, next) => {
    const [host, parent] = [hostOf($), guard.history];
    const answer = await guard.underLock(host, () => next(e));
    if (answer.id && !e.id) guard.arrived(answer.id, e.messages?.length ? { parent } : { source: 'clear' });
    await greet(guard, host);
    return answer;
  }).catch((_$, e, next) => (next.called ? next(e) : { skip: broke(next.error) }));

  on('session.end', async ($, e, next) => {
    if (e.reason === 'unload') await Promise.all([hostOf($).setLive(undefined), guard.setLock(hostOf($), false)]);
    return next(e);
  });

  on('classic.ConfigChange', async ($, e, next) => {
    const block = e.source === 'skills' ? undefined : await gateReload(guard, hostOf($));
    return block ? { block } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { block: broke(next.error) }));
}

function guardRequests(on: On, guard: LiveGuard): void {
  on('turn.step', async function* ($, e, next) {
    const host = hostOf($);
    const startsTurn = e.index === 0 && !e.agentId;
    const block = await (startsTurn ? guard.ruleOnTurn(host) : guard.ruleAgain(host));
    if (block) return yield* refuseStep(e, block);
    if (!startsTurn) return yield* next(e);
    await guard.stampTurn(host);
    const noted = guard.noteTurn(host);
    const answer = yield* next(e);
    await noted;
    return answer;
  }).catch(async function* (_$, e, next) {
    return yield* next.called ? next(e) : refuseStep(e, broke(next.error));
  });

  on('turn.complete', async ($, e, next) => {
    if (!e.agentId) await Promise.all([guard.stampTurn(hostOf($)), guard.noteTurn(hostOf($))]);
    return next(e);
  });

  on('session.compact', async ($, e, next) => {
    const skip = await guard.rule(hostOf($));
    return skip ? { skip } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { skip: broke(next.error) }));

  // Summarising from the rewind menu raises only this one.
  on('classic.PreCompact', async ($, e, next) => {
    const block = await guard.rule(hostOf($));
    return block ? { block } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { block: broke(next.error) }));

  on('session.send', async ($, e, next) => {
    const reason = await gateSend(guard, hostOf($), e.to);
    return reason ? { isDelivered: false, reason } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { isDelivered: false, reason: broke(next.error) }));
}

function guardTools(on: On, guard: LiveGuard): void {
  /** The `!` command whose output is the next row. */
  let command = '';
  const textOf = ({ message }: Appended): string => message.content.map(({ text }) => text ?? '').join('');
  const isOutput = (row: Appended): boolean => textOf(row).startsWith('<bash-stdout>');
  const withheld = (row: Appended, reason: string): Appended => ({
    ...row,
    message: {
      ...row.message,
      content: [{ type: 'text', text: `<bash-stdout></bash-stdout><bash-stderr>${reason}</bash-stderr>` }],
    },
  });

  // The result is checked too, so a failure refuses even after the tool has run.
  on('tool.call', ($, e, next) => runTool(guard, hostOf($), e, () => next(e))).catch((_$, _e, next) => ({
    deny: broke(next.error),
  }));

  on('session.append', { door: 'command' }, async ($, e, next) => {
    command = /^<bash-input>(.*)<\/bash-input>$/s.exec(textOf(e))?.[1] ?? command;
    const reason = isOutput(e) && (await gateShellOutput(guard, hostOf($), command, textOf(e)));
    return next(reason ? withheld(e, reason) : e);
  }).catch((_$, e, next) => next(next.called || !isOutput(e) ? e : withheld(e, broke(next.error))));
}

function guardInput(on: On, guard: LiveGuard): void {
  /** The entry of the prompt history that was last put in the prompt box. */
  let recalled = '';
  let memoryFiles: string[] = [];
  const takeRecalled = (): string => {
    const text = recalled;
    recalled = '';
    return text;
  };

  on('prompt.change', (_$, e, next) => {
    if (e.origin.kind === 'history') recalled = e.text;
    return next(e);
  });

  on('prompt.submit', async ($, e, next) => {
    const drop = await gatePrompt(guard, hostOf($), e.text, takeRecalled());
    if (drop) return { drop };
    guard.admitPrompt();
    return next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { drop: broke(next.error) }));

  on('command.run', async ($, e, next) => {
    if (WAYS_OUT.test(e.command)) return next(e);
    const host = hostOf($);
    const text = await gateCommand(guard, host, e.command, e.args, takeRecalled());
    if (text) return { text };
    if (e.command !== 'context' || !(await wouldCountHiddenNotes(guard, host, memoryFiles))) return next(e);
    // With nowhere to send them, the client estimates the sizes by itself.
    return guard.underLock(host, () => next(e)).finally(() => guard.rule(host, true));
  }).catch((_$, e, next) => (next.called || WAYS_OUT.test(e.command) ? next(e) : { text: broke(next.error) }));

  on('prompt.mention', async ($, e, next) => {
    const deny = await gateMention(guard, hostOf($), e.path);
    return deny ? { deny } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { deny: broke(next.error) }));

  on('prompt.context', async ($, e, next) => {
    const memory = e.instructionFiles?.filter(({ kind }) => kind === 'memory') ?? [];
    memoryFiles = memory.map(({ path }) => path);
    if (memory.length === 0) return next(e);
    const host = hostOf($);
    await guard.rule(host, true);
    const stores = guard.stores(host);
    const files = (e.instructionFiles ?? []).map(async (file) =>
      memory.includes(file) ? { ...file, content: await ownPartOf(stores, file.path, file.content) } : file,
    );
    return next({ ...e, instructionFiles: await Promise.all(files) });
  }).catch((_$, e, next) =>
    next(next.called ? e : { ...e, instructionFiles: e.instructionFiles?.filter(({ kind }) => kind !== 'memory') }),
  );

  on('prompt.attachment', async ($, e, next) => {
    if (!e.text.includes('.md')) return next(e);
    const host = hostOf($);
    if (!guard.history) await guard.rule(host, true);
    return next({ ...e, text: await withoutHiddenLines(guard.stores(host), e.text) });
  }).catch((_$, e, next) => (next.called ? next(e) : { text: null }));
}

export function register(on: On): void {
  const guard = new LiveGuard();
  guardConversation(on, guard);
  guardRequests(on, guard);
  guardTools(on, guard);
  guardInput(on, guard);
}
