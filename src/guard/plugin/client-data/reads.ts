// Keeps another boundary's text out of what a tool call reads or prints.

import { resolvePath } from '../../policy/path.js';
import { blockOrWarn, type Ruling } from '../ruling.js';
import type { NamedPath } from '../shell/named-path.js';
import { someAsync } from '../some-async.js';
import { type ClientData, SESSION_ID } from './client-data.js';

const ID = SESSION_ID.source;
/** A row of a transcript or of the prompt history, or a line that a search prints under a conversation's file name. */
const QUOTED_CONVERSATION = new RegExp(`"sessionId": ?"(${ID})"|(${ID})(?:\\.jsonl|/[^\\s:]{1,200}):\\S`, 'g');
const QUOTED_NOTE = /^(.{1,500}\/(?:memory|plans)\/[^:\n]{1,200}\.md):(?:\d+:)?(.*)$/gm;

export async function ruleOnReads(clientData: ClientData, named: readonly NamedPath[]): Promise<Ruling> {
  const read = named.filter(({ reads }) => reads);
  const whole = new Set(read.filter(({ descent }) => !descent?.onlyNames).map(({ path }) => path));
  const distinct = [
    ...[...whole].map((path) => ({ path, descent: undefined })),
    ...read.filter(({ path }) => !whole.has(path)),
  ];
  const held = await Promise.all(distinct.map(({ path, descent }) => clientData.holdsForeign(path, descent)));
  const path = distinct[held.indexOf(true)]?.path;
  if (path === undefined) return {};
  const next = "Name this side's own files instead, or work in that boundary with `cofferdam run`.";
  return blockOrWarn(
    clientData.session,
    'store',
    `${path} holds text from a conversation in another boundary. ${next}`,
  );
}

/** Catches a search that began above the config folder, by what it printed. */
export async function ruleOnOutput(clientData: ClientData, output: string): Promise<Ruling> {
  const { cwd, state } = clientData.session;
  const ids = new Set([...output.matchAll(QUOTED_CONVERSATION)].map(([, field, file]) => field ?? file ?? ''));
  const quotesHiddenLine = async ([, path = '', line = '']: RegExpExecArray): Promise<boolean> => {
    const hidden = (await clientData.viewNote(resolvePath(path, cwd, state.home)))?.hidden ?? [];
    return line.trim() !== '' && [...hidden].some((text) => text.includes(line.trim()));
  };
  const notes = output.includes('.md:') ? [...output.matchAll(QUOTED_NOTE)] : [];
  const quotesConversation = await someAsync([...ids], (id) => clientData.sessionIsForeign(id));
  if (!quotesConversation && !(await someAsync(notes, quotesHiddenLine))) return {};
  const next = "Search again, and leave Claude Code's config folder out.";
  return blockOrWarn(
    clientData.session,
    'store',
    `The output has text from a conversation in another boundary. ${next}`,
  );
}
