// What a tool call or a prompt may name, and what a tool may print. Both kinds of hook ask here.

import { ruleOnFiles } from './boundary-files/named.js';
import { ruleOnPrintedFiles } from './boundary-files/printed.js';
import type { ClientData } from './client-data/client-data.js';
import { ruleOnOutput, ruleOnReads } from './client-data/reads.js';
import type { Ruling } from './ruling.js';
import type { NamedPath } from './shell/named-path.js';

async function firstObjection(...rulings: Promise<Ruling>[]): Promise<Ruling> {
  return (await Promise.all(rulings)).find(({ entry }) => entry) ?? {};
}

/** With `filtered`, the caller takes another boundary's files out of what a search finds. */
export function ruleOnPaths(
  clientData: ClientData,
  named: readonly NamedPath[],
  { filtered = false } = {},
): Promise<Ruling> {
  const reached = filtered ? named.map((path) => ({ ...path, descent: undefined })) : named;
  return firstObjection(ruleOnFiles(clientData.session, reached), ruleOnReads(clientData, named));
}

export function ruleOnPrinted(clientData: ClientData, named: readonly NamedPath[], output: string): Promise<Ruling> {
  return firstObjection(ruleOnPrintedFiles(clientData.session, named, output), ruleOnOutput(clientData, output));
}
