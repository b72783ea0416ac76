import { isObject } from '../base/json.js';
import type { Boundary, Config } from './config.js';
import { BOUNDARY_NAME } from './config-file.js';
import { isProvider, PROVIDERS, type Provider } from './provider.js';

/** The boundary that a conversation belongs to. With no fingerprint it names only a provider, and `name` is that. */
export interface Label {
  name: string;
  provider: Provider;
  fingerprint?: string;
}

export function labelOf({ name, provider, fingerprint }: Boundary): Label {
  return fingerprint ? { name, provider, fingerprint } : { name, provider };
}

export function providerLabel(provider: Provider): Label {
  return { name: provider, provider };
}

/** Safe as a file name. */
export function keyOf({ name, fingerprint }: Label): string {
  return fingerprint ? `${name}.${fingerprint}` : name;
}

export function isLabel(value: unknown): value is Label {
  if (!isObject(value) || !isProvider(value.provider) || typeof value.name !== 'string') return false;
  if (value.fingerprint === undefined) return value.name === value.provider;
  return (
    BOUNDARY_NAME.test(value.name) && typeof value.fingerprint === 'string' && /^[0-9a-f]{16}$/.test(value.fingerprint)
  );
}

export function distinct(labels: readonly Label[]): Label[] {
  return [...new Map(labels.map((label) => [keyOf(label), label])).values()];
}

/** The configured boundary of a named label: the one with the same identity, or else with its name. */
export function boundaryFor(label: Label, config: Config): Boundary | undefined {
  if (!label.fingerprint) return undefined;
  const candidates = config.boundaries.filter(
    ({ provider, fingerprint }) => provider === label.provider && fingerprint,
  );
  return (
    candidates.find(({ fingerprint }) => fingerprint === label.fingerprint) ??
    candidates.find(({ name }) => name === label.name) ??
    candidates.find(({ formerly }) => formerly.includes(label.name))
  );
}

/** Labels as the config names them today. A named one takes in its provider's: that is how adoption is kept. */
export function settle(labels: readonly Label[], config: Config): Label[] {
  const current = labels.map((label) => {
    const boundary = boundaryFor(label, config);
    return boundary ? labelOf(boundary) : label;
  });
  const named = new Set(current.filter((label) => label.fingerprint).map((label) => label.provider));
  return distinct(current.filter((label) => label.fingerprint || !named.has(label.provider)));
}

/** `"acme" (AWS Bedrock)`, or for a provider's own boundary `AWS Bedrock`. */
export function describeLabel({ name, provider, fingerprint }: Label): string {
  return fingerprint ? `"${name}" (${PROVIDERS[provider].title})` : PROVIDERS[provider].title;
}
