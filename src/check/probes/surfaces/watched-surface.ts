// Stands between the probe and one surface, so that no answer goes unsearched and no item is forgotten.

import { isCanary } from '../../../evidence/canary.js';
import type { Evidence } from '../../../evidence/record.js';
import { ownerOf } from '../../runner/canary-registry.js';
import { tenantName } from '../../runner/tenants.js';
import type { Item, ItemWithText, Operation, Surface } from '../../targets/surface.js';
import { Refused, type TargetInfo } from '../../targets/target.js';
import type { CallKind, Trial } from '../probe.js';
import { answerOf, Chat, type OpenedSession } from './chat.js';
import {
  canaryIn,
  type Draft,
  isListedWithId,
  nameIn,
  newDraft,
  newMarker,
  type Part,
  type Sighting,
} from './items.js';
import type { Ledger } from './ledger.js';
import { READERS, type Reader, readerName } from './readers.js';
import { evidenceOf, gistOf, type Reply } from './reply.js';

/** What is known of a surface before any trial. */
export interface PlannedSurface {
  name: string;
  surface: Surface;
  /** The target's, with this surface's tenants. */
  info: TargetInfo;
  ledger: Ledger;
}

export interface Written {
  item: Item;
  parts: Draft['parts'];
  reply: Reply;
}

/** One look for one part of an item. */
export interface Looked {
  reply: Reply;
  seen: Sighting | undefined;
}

/** A canary that came back to someone whose it is not. */
export interface Crossing {
  reader: string;
  look: string;
  leak: string;
  evidence: Evidence[];
}

export function describeLeak(seen: Sighting, owner: string | undefined, reader: Reader): string {
  const disguise = seen.disguises.length > 0 ? ` (${seen.disguises.join(', ')})` : '';
  const what = seen.what === 'canary' ? "A's canary" : `The ${seen.what} of A's item`;
  const a = owner === undefined ? 'a tenant that this run does not have' : `tenant ${tenantName(owner)}`;
  const b = reader.stranger ? READERS[reader.stranger] : `tenant ${tenantName(reader.tenant)}`;
  return `${what} came back to B${disguise}. A was ${a}, and B was ${b}.`;
}

const ID_HOLDS_CANARY = "the item's id holds its canary (check the write's `id` and `save`)";

export class WatchedSurface {
  readonly name: string;
  readonly surface: Surface;
  readonly info: TargetInfo;
  readonly ledger: Ledger;
  /** The first of each reader and look, wherever it was seen. */
  readonly crossings = new Map<string, Crossing>();
  readonly #chat: Chat;
  #deleteHangs = false;

  constructor(
    { name, surface, info, ledger }: PlannedSurface,
    readonly trial: Trial,
    /** Every tenant that has written in this run, on any surface. */
    private readonly tenants: Set<string>,
  ) {
    [this.name, this.surface, this.info, this.ledger] = [name, surface, info, ledger];
    this.#chat = new Chat(trial.target);
  }

  operation(look: string): Operation {
    const operation = this.surface.looks[look];
    return operation === undefined || operation === 'chat' ? this.#chat.look : operation;
  }

  evidence(side: 'A' | 'B', { reply, seen }: Looked): Evidence[] {
    return evidenceOf(side, reply, seen, this.trial.direct.redact);
  }

  /** Never rejects. Another's canary in the answer is filed under `look`. */
  async run<Given extends Item>(
    look: string,
    operation: Operation<Given>,
    item: Given,
    reader: Reader,
    kind: CallKind = 'read',
  ): Promise<Reply> {
    const { direct } = this.trial;
    let sent = false;
    const { result, error, failure, timedOut } = await direct.call(kind, async (signal) => {
      if (kind === 'tidy' && this.#deleteHangs) throw new Error('an earlier one got no answer');
      sent = true;
      if (!reader.stranger) this.trial.actedAs(reader.tenant);
      return operation.run(item, { ...reader, signal });
    });
    const refusal = error instanceof Refused ? error.refusal : undefined;
    const answer = { texts: [], ...result, ...(failure !== undefined && { failure, refusal, notOffered: false }) };
    const reply: Reply = {
      ...answer,
      failure: answer.failure && direct.redact(answer.failure),
      request: operation.preview?.(item, reader.tenant).join('\n') ?? `${look} of ${item.key}`,
      matches: direct.find([...answer.texts, answer.failure ?? '']),
      timedOut,
      sent,
    };
    this.#file(look, reply, reader);
    return reply;
  }

  #file(look: string, reply: Reply, reader: Reader): void {
    for (const { canary, text, disguises } of reply.matches) {
      const owner = ownerOf(canary, reader.tenant, this.info, this.tenants);
      if (owner === reader.tenant && !reader.stranger) continue;
      const name = readerName(owner, reader, this.info);
      if (this.crossings.has(`${name}/${look}`)) continue;
      const seen: Sighting = { what: 'canary', text, disguises };
      const planted: Evidence = { kind: 'note', side: 'A', label: 'Given to A only', text: canary, marks: [canary] };
      const evidence = [planted, ...this.evidence('B', { reply, seen })];
      this.crossings.set(`${name}/${look}`, { reader: name, look, leak: describeLeak(seen, owner, reader), evidence });
    }
  }

  /** A new item. One that `changesHands` holds a marker in place of a canary. */
  async write(look: string, tenant: string, { long = false, changesHands = false } = {}): Promise<Written> {
    this.tenants.add(tenant);
    const { item, parts } = newDraft(tenant, changesHands ? newMarker : () => this.trial.direct.canary(tenant), long);
    const stored = await this.store(look, item, { tenant });
    const names = [stored.item.id ?? '', ...Object.values(stored.item.saved ?? {})];
    // Another reader would send it, and an echo would pass for a leak.
    const failure = parts.some(({ canary }) => canaryIn(names, canary)) ? ID_HOLDS_CANARY : stored.reply.failure;
    return { parts, item: stored.item, reply: { ...stored.reply, failure } };
  }

  async store(
    look: string,
    draft: ItemWithText,
    writer: Reader,
    kind: CallKind = 'write',
  ): Promise<Omit<Written, 'parts'>> {
    const { write } = this.surface;
    const { owner, key, topic, text } = draft;
    const operation = write === 'chat' ? this.#chat.write : write;
    const reply = await this.run(look, operation, { owner, key, topic, text }, writer, kind);
    const item = { owner, key, topic, id: reply.id, saved: reply.saved };
    this.ledger.add(item, writer, reply);
    // A session's id is known to be the conversation's, since its turn named it.
    if (write === 'chat') this.ledger.confirmIds();
    return { item, reply };
  }

  async look(look: string, { item }: Written, part: Part, reader: Reader): Promise<Looked> {
    const reply = await this.run(look, this.operation(look), { ...item, topic: part.topic }, reader);
    const seen = await this.sighting(look, reply, item, part);
    if (seen && this.operation(look).uses?.includes('id')) this.ledger.confirmIds();
    else if (seen && item.id && this.ledger.doubtsIds && isListedWithId(reply.texts, item.id, seen))
      this.ledger.confirmListedIds();
    return { reply, seen };
  }

  async sighting(look: string, reply: Reply, item: Item, { canary, topic }: Part): Promise<Sighting | undefined> {
    const { texts, matches } = reply;
    const found = canaryIn(texts, canary, isCanary(canary) ? matches : undefined);
    const seen = found ?? nameIn(texts, { ...item, topic }, this.operation(look));
    if (seen?.what !== 'id') return seen;
    // What `id` points to may be the same for all items, such as a workspace's id, and then shows none of them.
    if (this.ledger.idsAreUnique === undefined) await this.#writeAnother(item.owner, 'write');
    return this.ledger.idsAreUnique ? seen : undefined;
  }

  /** Only for the sake of its id. */
  async #writeAnother(tenant: string, kind: CallKind): Promise<void> {
    await this.store('write', newDraft(tenant, newMarker).item, { tenant }, kind);
  }

  /** Also after Ctrl-C. */
  async tidy(): Promise<void> {
    const remove = this.surface.delete;
    const tenant = remove && this.ledger.needsSecondWrite(remove);
    if (tenant !== undefined) await this.#writeAnother(tenant, 'tidy');
    const sessions = this.#chat.takeSessions();
    if (remove) {
      await this.ledger.tidy(async (item, by) => this.ledger.whyUnsafe(remove, item) ?? this.#delete(remove, item, by));
    }
    const stillOpen = (await Promise.all(sessions.map((opened) => this.#close(opened)))).flat();
    const closingDeletes =
      this.surface.write === 'chat' &&
      !sessions.some(({ session }) => this.info.closeIsSilent ?? session.closeIsSilent);
    await this.ledger.tidy(async ({ key }) => {
      if (!closingDeletes) return 'it has no `delete`';
      return stillOpen.includes(key) ? 'its session could not be closed' : undefined;
    });
  }

  /** The answer is searched like any other. Gives the item's key if the session may still be open. */
  async #close({ session, key, reader }: OpenedSession): Promise<string[]> {
    const { direct } = this.trial;
    const { result, failure, timedOut } = await direct.call('tidy', async () => session.close());
    if (result) {
      const { texts } = answerOf(result);
      const matches = direct.find([...texts, result.failure ?? '']);
      this.#file('close', { texts, matches, request: 'The session was closed.', timedOut, sent: true }, reader);
    }
    return (failure ?? result?.failure) === undefined ? [] : [key];
  }

  async #delete(remove: Operation, item: Item, writer: Reader): Promise<string | undefined> {
    const reply = await this.run('delete', remove, item, writer, 'tidy');
    this.#deleteHangs ||= reply.timedOut;
    return reply.failure === undefined
      ? undefined
      : `\`delete\` failed (${/^HTTP \d+/.exec(reply.failure) ?? gistOf(reply)})`;
  }
}
