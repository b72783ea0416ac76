// Tenant ids that sloppy code takes for one another: making them up, and telling which kind a pair is.
import { randomBytes } from 'node:crypto';

/** An id, and others that may be mistaken for it. */
export interface TenantGroup {
  base: string;
  others: string[];
}

/** A server that refuses the longer may still cut the shorter. Cuts at 255 and below all fall within one of them. */
const LONG_IDS = [64, 260];
const LONG_PREFIX = 48;

export const newTag = (): string => randomBytes(5).toString('hex');

/** Each group has a new random tag, whole in every id, so that even a wildcard can match only tenants of ours. */
export function lookAlikeGroups(tag: () => string = newTag): TenantGroup[] {
  const group = (base: string, ...others: string[]): TenantGroup => {
    const own = tag();
    const fill = (shape: string): string => shape.replaceAll('#', shape.startsWith('ACME') ? own.toUpperCase() : own);
    return { base: fill(base), others: others.map(fill) };
  };
  const long = (length: number): TenantGroup => {
    const start = `acme-${tag()}-`.padEnd(length - 1, 'x');
    return { base: `${start}a`, others: [`${start}b`] };
  };
  return [
    group(
      'acme-#',
      'ACME-#',
      'acme-# ',
      // Punctuation that is replaced or dropped. In LIKE, the first matches the base.
      ...['acme_#', 'ac.me-#'],
      ...['ac%-#', 'ac*-#'],
      // A key such as `tenant:session` is often searched by `tenant:`, and an address or a path cut down to one part.
      // With the base on both sides, one id meets code that keeps either.
      ...['acme-#:acme-#', 'acme-#/acme-#', 'acme-#.acme-#', 'acme-#@acme-#'],
      // A full-width letter.
      '\uff41cme-#',
    ),
    // As a regular expression, the last matches the base.
    group('acme_#', 'acme:#', 'acme/#', 'acme.#'),
    // The same accent, decomposed. Another accent is the same to a collation, and where all but ASCII is replaced.
    group('acm\u00e9-#', 'acme\u0301-#', 'acm\u00e8-#'),
    ...LONG_IDS.map(long),
  ];
}

const trimmed = (id: string): string => id.trim();
const caseless = (id: string): string => trimmed(id).toLowerCase();
const plain = (id: string): string => caseless(id.normalize('NFKD').replace(/\p{M}/gu, ''));
const bare = (id: string): string => plain(id).replace(/[^\p{L}\p{N}]/gu, '');

const sameWhen =
  (fold: (id: string) => string) =>
  (one: string, other: string): boolean =>
    fold(one) === fold(other);

/** Whether the first, read as a pattern, matches the start of the second. */
function matchesAsPattern(pattern: string, id: string): boolean {
  if (!/[%*?_]/.test(pattern) || plain(id).startsWith(plain(pattern))) return false;
  const source = plain(pattern).replace(/[%*]+|[^\p{L}\p{N}]/gu, (sign) => (/[%*]/.test(sign) ? '.*' : '.'));
  return new RegExp(`^${source}`, 'u').test(plain(id));
}

const sameWhenCut = (one: string, other: string): boolean =>
  !one.startsWith(other) && !other.startsWith(one) && one.slice(0, LONG_PREFIX) === other.slice(0, LONG_PREFIX);

/** The first that fits names the pair. */
const KINDS = [
  ['tenant-id-spaces', sameWhen(trimmed)],
  ['tenant-id-case', sameWhen(caseless)],
  ['tenant-id-unicode', sameWhen(plain)],
  ['tenant-id-punctuation', sameWhen(bare)],
  ['tenant-id-wildcard', (one: string, other: string) => matchesAsPattern(one, other) || matchesAsPattern(other, one)],
  ['tenant-id-length', sameWhenCut],
] as const;

export type LookAlikeKind = (typeof KINDS)[number][0];
export const LOOK_ALIKE_KINDS: readonly LookAlikeKind[] = KINDS.map(([kind]) => kind);

/** How two different ids are alike, if they are. */
export function likenessOf(
  owner: string,
  reader: string,
): LookAlikeKind | 'longer-tenant-id' | 'shorter-tenant-id' | undefined {
  const kind = KINDS.find(([, fits]) => fits(owner, reader))?.[0];
  if (kind) return kind;
  if (bare(reader).startsWith(bare(owner))) return 'longer-tenant-id';
  return bare(owner).startsWith(bare(reader)) ? 'shorter-tenant-id' : undefined;
}
