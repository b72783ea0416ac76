// What a run has written, and has yet to delete.
import { count } from '../../../base/text.js';
import { tenantName } from '../../runner/tenants.js';
import type { Item, Operation } from '../../targets/surface.js';
import { isRandomId } from './items.js';
import type { Reader } from './readers.js';
import type { Reply } from './reply.js';

const MAX_LISTED = 500;

interface Entry {
  item: Item;
  writer: Reader;
}

const UNPROVEN = "no look showed that the id is the item's (check `id`, or add a look that sends or lists it)";

const nameOf = ({ id, saved }: Item): string | undefined => id ?? (saved && Object.values(saved).join(' '));

/** One surface's, for the whole run. */
export class Ledger {
  #entries: Entry[] = [];
  /** By the reason why they are left. */
  readonly #left = new Map<string, Item[]>();
  /** Those whose write failed and gave no id. */
  readonly #nameless = new WeakSet<Item>();
  #idsRepeat = false;
  #ownerWroteTwice = false;
  #foundById = false;
  #listedWithId = false;

  constructor(
    private readonly surface: string,
    /** Whether a look names an item by its id, and so can show that the id is the item's. */
    private readonly hasLookById: boolean,
  ) {}

  /** A write that failed may have been stored all the same, unless it was turned away. */
  add(item: Item, writer: Reader, written: Reply): void {
    const turnedAway = written.failure !== undefined && (written.refusal || written.notOffered || !written.sent);
    if (turnedAway && written.id === undefined) return;
    if (written.failure !== undefined && item.id === undefined) this.#nameless.add(item);
    // An id may be given again once its item is deleted, so only those that are still there count.
    const others = this.#entries.filter(({ item: other }) => other.owner === item.owner && other.key !== item.key);
    this.#entries.push({ item, writer });
    if (nameOf(item) === undefined) return;
    const names = others.flatMap((each) => nameOf(each.item) ?? []);
    this.#idsRepeat ||= names.some((name) => name === nameOf(item));
    this.#ownerWroteTwice ||= names.length > 0;
  }

  /** An owner found its item by a look that sends the id. */
  confirmIds(): void {
    this.#foundById = true;
  }

  get doubtsIds(): boolean {
    return !this.hasLookById && !this.#listedWithId;
  }

  /** An owner's look gave its item in an entry that has the same id. */
  confirmListedIds(): void {
    this.#listedWithId = true;
  }

  /** Whether each item gets an id of its own. It is not known until one owner has written twice. */
  get idsAreUnique(): boolean | undefined {
    return this.#ownerWroteTwice ? !this.#idsRepeat : undefined;
  }

  /** A tenant whose next write would show whether ids differ, if this operation waits for that. */
  needsSecondWrite(operation: Pick<Operation, 'uses'>): string | undefined {
    if (this.#ownerWroteTwice) return undefined;
    return this.#entries.find(({ item, writer }) => !writer.stranger && this.whyUnsafe(operation, item) === UNPROVEN)
      ?.writer.tenant;
  }

  remove(item: Item): void {
    this.#entries = this.#entries.filter((entry) => entry.item !== item);
  }

  /** Why this operation might name something that the run did not write. */
  whyUnsafe({ uses }: Pick<Operation, 'uses'>, item: Item): string | undefined {
    if (!uses) return this.#nameless.has(item) ? 'their write failed' : undefined;
    if (!uses.includes('id')) return undefined;
    const name = nameOf(item);
    if (name === undefined) return 'their write gave no id';
    // What is saved beside a key, such as a folder, may well be the same for all.
    if (name.includes(item.key) || (item.id === undefined && uses.includes('key'))) return undefined;
    if (this.#idsRepeat) return "two writes gave the same id, which may not be the item's (check `id`)";
    // A wrong pointer may give a folder's id, an older item's, or a count that happens to be someone's id.
    const isLikely = isRandomId(name) || (this.#listedWithId && !this.hasLookById);
    const isProven = this.#foundById || (this.#ownerWroteTwice && isLikely);
    return isProven ? undefined : UNPROVEN;
  }

  /** `remove` gives the reason why an item is left, if it is. */
  async tidy(remove: (item: Item, writer: Reader) => Promise<string | undefined>): Promise<void> {
    const tidyOne = async ({ item, writer }: Entry): Promise<void> => {
      const why = await remove(item, writer);
      if (why !== undefined) this.leave(item, why);
    };
    await Promise.all(this.#entries.splice(0).map(tidyOne));
  }

  leave(item: Item, why: string): void {
    const items = this.#left.get(why) ?? [];
    this.#left.set(why, items);
    if (!items.some(({ key, id, owner }) => key === item.key && id === item.id && owner === item.owner))
      items.push(item);
  }

  get notes(): string[] {
    const named = ({ key, id, owner }: Item): string => `${key} (${id ? `id ${id}, ` : ''}of ${tenantName(owner)})`;
    return Array.from(this.#left, ([why, items]) => {
      const listed = items.slice(0, MAX_LISTED).map(named).join(', ') + (items.length > MAX_LISTED ? ' and more' : '');
      return `${count(items.length, 'item')} may be left in ${this.surface}, since ${why}: ${listed}.`;
    });
  }
}
