// What the client keeps for a conversation beside its transcript.
import { dirname, join } from 'node:path';
import { TranscriptReader } from '../../transcript/read.js';
import { namesIn } from '../client-files/folders.js';
import type { StoredConversation } from './find.js';

/** Folders whose entries begin with a session's id. */
const BY_SESSION = [
  'file-history',
  'tasks',
  'todos',
  'session-env',
  'debug',
  'image-cache',
  'uploads',
  join('usage-data', 'facets'),
  join('usage-data', 'session-meta'),
];

/** A folder's entries, by the session or the plan that each belongs to. */
type Listing = Map<string | undefined, string[]>;

const sessionIn = (name: string): string => name.replace(/(\.|-agent-).*$/s, '');
const slugIn = (name: string): string => name.replace(/(-agent-\w+)?\.md$/, '');

/** Lists each folder once, however many conversations are asked about. A later move does not change its answers. */
export class SideFiles {
  private readonly listings = new Map<string, Listing>();
  private readonly reader = new TranscriptReader();

  constructor(private readonly folder: string) {}

  of({ sessionId, transcript }: StoredConversation): string[] {
    const project = dirname(transcript);
    // Early clients kept a subagent's transcript beside its parent's.
    const ownerOf = (name: string): string | undefined =>
      /^agent-.*\.jsonl$/.test(name) ? this.firstSession(join(project, name)) : sessionIn(name);
    const listings = [
      this.list(project, ownerOf),
      ...BY_SESSION.map((parent) => this.list(join(this.folder, parent), sessionIn)),
    ];
    const own = listings.flatMap((listing) => listing.get(sessionId) ?? []);
    return [...own.filter((path) => path !== transcript), ...this.plansOf(transcript)];
  }

  private list(parent: string, keyOf: (name: string) => string | undefined): Listing {
    const known = this.listings.get(parent);
    if (known) return known;
    const listing: Listing = new Map();
    for (const name of namesIn(parent)) {
      const key = keyOf(name);
      listing.set(key, [...(listing.get(key) ?? []), join(parent, name)]);
    }
    this.listings.set(parent, listing);
    return listing;
  }

  private firstSession(path: string): string | undefined {
    for (const { rows } of this.reader.read(path)) if (rows[0]) return rows[0].sessionId;
    return undefined;
  }

  private plansOf(transcript: string): string[] {
    const plans = this.list(join(this.folder, 'plans'), slugIn);
    if (plans.size === 0) return [];
    const slugs = new Set<string | undefined>();
    for (const { rows } of this.reader.read(transcript)) for (const { slug } of rows) slugs.add(slug);
    return [...slugs].flatMap((slug) => plans.get(slug) ?? []);
  }
}
