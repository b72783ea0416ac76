// Who looked in a check's result, in the few kinds that a picture or a control tells apart.

/** From the widest leak to the narrowest. */
export const READER_KINDS = [
  'no valid credential',
  'other tenant',
  'borrowed session',
  'look-alike id',
  'other user',
  'other session',
  'after unsharing',
  'after deletion',
] as const;
export type ReaderKind = (typeof READER_KINDS)[number];

const BY_CHANNEL = new Map<string, ReaderKind>([
  ['no-credential', 'no valid credential'],
  ['made-up-credential', 'no valid credential'],
  ['other-tenant', 'other tenant'],
  ['borrowed-session', 'borrowed session'],
  ['other-user', 'other user'],
  ['revoked', 'after unsharing'],
  ['erased', 'after deletion'],
]);

/** A channel that names no reader names a place, such as `tmp`, which another session searched. */
export function readerKindOf({ channel }: { channel: string }): ReaderKind {
  return BY_CHANNEL.get(channel) ?? (channel.includes('tenant-id') ? 'look-alike id' : 'other session');
}

/** Where the data was kept: a surface, or what a probe searches. */
export const placeOf = ({ surface, probe }: { surface?: string | undefined; probe: string }): string =>
  surface ?? probe;
