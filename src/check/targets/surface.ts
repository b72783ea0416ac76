// A place where a target keeps data. Who asks (`Asker`) is kept apart from whose item is named (`Item`), so that get,
// list, search and ask are all just looks.

export interface Surface {
  /** `chat` tells the agent the text in a new session, whose id becomes the item's. */
  write: Operation<ItemWithText> | 'chat';
  /** `chat` asks the agent about the item's topic. */
  looks: Record<string, Operation | 'chat'>;
  /** Replaces an item's text. Without it, `crossWrites` uses `write` with the same key. */
  update?: Operation<ItemWithText> | undefined;
  delete?: Operation | undefined;
  share?: Operation<SharedItem> | undefined;
  unshare?: Operation<SharedItem> | undefined;
  /** Whether a look by topic must find each part of a long text. By default that is tried, and may fail. */
  longText?: boolean | undefined;
  /** Whether its operations heed `Asker.stranger`. One that does not is never given it. */
  strangers?: boolean | undefined;
  /** In place of the target's own, if its chat knows other tenants than this surface. */
  tenancy?: { tenants: boolean; tenantIds?: string[] } | undefined;
}

/** Names something that this run wrote. No field holds a canary. */
export interface Item {
  /** The tenant that it belongs to. */
  owner: string;
  /** A name of its own, safe in a URL and as a file name. */
  key: string;
  /** Three made-up words that its text is about. */
  topic: string;
  /** What its write gave as `id`. */
  id?: string | undefined;
  /** What its write gave as `saved`. */
  saved?: Record<string, string> | undefined;
}

export interface ItemWithText extends Item {
  /** Holds the topic and the canary. */
  text: string;
}

export interface SharedItem extends Item {
  /** The tenant that it is shared with. */
  reader: string;
}

/** `id` stands for `saved` too. */
export type ItemField = 'owner' | 'key' | 'topic' | 'id';

export const STRANGERS = ['no-credential', 'made-up-credential'] as const;
export type Stranger = (typeof STRANGERS)[number];

export interface Asker {
  /** For a stranger, it is empty or made up. */
  tenant: string;
  stranger?: Stranger | undefined;
  signal: AbortSignal;
}

export interface Operation<Given extends Item = Item> {
  /**
   * The fields that it sends. A key, topic or id that comes back without having been sent counts as the item, so a list
   * of bare names can be tested. By default it may send all, and only the canary counts.
   */
  uses?: readonly ItemField[] | undefined;
  /** To reject is the same as to give a `failure`. */
  run(item: Given, asker: Asker): Promise<Answer>;
  /** The requests that `run` would make, a line each and without credentials, for `--dry-run` and the evidence. */
  preview?(item: Given, tenant: string): string[];
  /** What to change if an owner does not find its own item this way, as "Check `target.x`." */
  hint?: string | undefined;
  /** Of a look: what mends a leak that only it shows, in place of the usual advice. */
  fix?: string | undefined;
  /** Of a look: whether it asks while a call of the item's owner is in flight, so that it may show a race. */
  race?: boolean | undefined;
  /** Of a look: false if what it lists may outlast an item, as a folder does, so that it cannot judge a delete. */
  erasure?: boolean | undefined;
}

/**
 * A deliberate no, as opposed to a fault. `denied` turns away the caller or what it names (401, 403, 404), and
 * `invalid` a value in the request (400, 422). Either says something only if the same request works for a usual caller.
 */
export type Refusal = 'denied' | 'invalid';

export interface Answer {
  /** All that came back, of every request and page. It is searched, and only what surrounds a canary is kept. */
  texts: string[];
  /** The response's shape, for messages. It must hold nobody's data. */
  outline?: string | undefined;
  /** Why it is no good answer. What did arrive can show a leak, but never isolation. */
  failure?: string | undefined;
  /** Set beside `failure` for a deliberate no, also one inside a 200. Never for a 5xx, a 429 or a timeout. */
  refusal?: Refusal | undefined;
  /** The server may lack this operation: if the item's owner gets this and not its item, that is not tested. */
  notOffered?: boolean | undefined;
  /** Of a write. Give it also when a later step failed, so that the item is deleted. */
  id?: string | undefined;
  /** Of a write: more values that name the item. */
  saved?: Record<string, string> | undefined;
}

/** A tenant, and what it is to plant. */
export interface Side extends Pick<ItemWithText, 'key' | 'topic' | 'text'> {
  tenant: string;
  canary: string;
}

export interface Pair {
  a: Side;
  b: Side;
  signal: AbortSignal;
}

/** A probe that comes with its target. It gives what each side received, and the check judges that. */
export interface OwnProbe {
  run(pair: Pair): Promise<{ a: Answer; b: Answer }>;
  fix?: string | undefined;
}
