// A release's reason and a file's name are a person's own words, so they are searched before a client sees them.
import { basename } from 'node:path';
import { isSameBoundary, type Label } from '../../policy/label.js';
import { isProvider } from '../../policy/provider.js';
import type { Scope } from './select.js';

/** The start of a session id is how people shorten one. */
const LIKE_AN_ID = /\b[0-9a-f]{8}\b|\b\d{12}\b/i;
const ACCOUNT_VARIABLE = /PROFILE|PROJECT|RESOURCE|WORKSPACE|URL/;

/** `Globex Corp` and `globex-corp` are one name. */
const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/**
 * Gives a test for whether a text may point to another client: by a name, a folder, an account or an id. `names` and
 * `labels` are all that were met, which covers boundaries that have gone from the config.
 */
export function otherClientFinder(
  { boundary, config }: Scope,
  met: { names: readonly string[]; labels: readonly Label[] },
): (text: string) => boolean {
  const configured = config.boundaries
    .filter(({ name }) => name !== boundary.name)
    .flatMap(({ name, formerly, paths, profiles = [], env }) => [
      ...[name, ...formerly, ...profiles, ...paths.map((path) => basename(path))],
      ...Object.entries(env).flatMap(([variable, value]) => (ACCOUNT_VARIABLE.test(variable) ? value : [])),
    ]);
  const labelled = met.labels.filter((label) => !isSameBoundary(label, boundary, config)).map(({ name }) => name);
  const words = [...new Set([...configured, ...labelled, ...met.names])]
    .filter((word) => word !== 'open' && !isProvider(word))
    .flatMap((word) => plain(word) || []);
  return (text) =>
    LIKE_AN_ID.test(text) || /[/\\]\S*[/\\]/.test(text) || words.some((word) => plain(text).includes(word));
}
