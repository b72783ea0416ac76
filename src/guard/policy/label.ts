import { isObject } from '../../base/json.js';
import type { Boundary, GuardConfig } from './config.js';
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
export function labelKey({ name, fingerprint }: Label): string {
  return fingerprint ? `${name}.${fingerprint}` : name;
}

export function isLabel(value: unknown): value is Label {
  if (!isObject(value) || !isProvider(value.provider) || typeof value.name !== 'string') return false;
  if (value.fingerprint === undefined) return value.name === value.provider;
  return (
    BOUNDARY_NAME.test(value.name) && typeof value.fingerprint === 'string' && /^[0-9a-f]{16}$/.test(value.fingerprint)
  );
}

export function distinctLabels(labels: readonly Label[]): Label[] {
  return [...new Map(labels.map((label) => [labelKey(label), label])).values()];
}

/** The configured boundary of a named label: the one with the same identity, or else with its name. */
export function boundaryFor(label: Label, config: GuardConfig): Boundary | undefined {
  if (!label.fingerprint) return undefined;
  const candidates = config.boundaries.filter(
    ({ provider, fingerprint }) => provider === label.provider && fingerprint,
  );
  return (
    candidates.find(({ endpoints }) => endpoints?.some((each) => each === label.fingerprint)) ??
    candidates.find(({ name }) => name === label.name) ??
    candidates.find(({ formerly }) => formerly.includes(label.name))
  );
}

/** The labels of the boundaries that name any of these endpoints today. */
export function labelsOfEndpoints(endpoints: readonly string[], { boundaries }: GuardConfig): Label[] {
  return boundaries.filter((boundary) => boundary.endpoints?.some((each) => endpoints.includes(each))).map(labelOf);
}

/** A boundary that has gone from the config is still one boundary under its earlier name, or with its earlier identity. */
function latestLabelLike(label: Label, labels: readonly Label[], config: GuardConfig): Label {
  const isAlike = (other: Label): boolean =>
    other.provider === label.provider && (other.fingerprint === label.fingerprint || other.name === label.name);
  return labels.findLast((other) => isAlike(other) && !boundaryFor(other, config)) ?? label;
}

/** Labels as the config names them today. A named one takes in its provider's: that is how adoption is kept. */
export function currentLabels(labels: readonly Label[], config: GuardConfig): Label[] {
  const current = labels.map((label) => {
    const boundary = boundaryFor(label, config);
    return boundary ? labelOf(boundary) : latestLabelLike(label, labels, config);
  });
  const named = new Set(current.filter((label) => label.fingerprint).map((label) => label.provider));
  return distinctLabels(current.filter((label) => label.fingerprint || !named.has(label.provider)));
}

/** Also under an earlier name or identity. A provider's own boundary is the same as no named one. */
export function isSameBoundary(one: Label, other: Label, config: GuardConfig): boolean {
  if (!one.fingerprint || !other.fingerprint) return labelKey(one) === labelKey(other);
  return currentLabels([one, other], config).length === 1;
}

/** `"acme" (AWS Bedrock)`, or for a provider's own boundary `AWS Bedrock`. */
export function describeLabel({ name, provider, fingerprint }: Label): string {
  return fingerprint ? `"${name}" (${PROVIDERS[provider].title})` : PROVIDERS[provider].title;
}

/** `COFFERDAM_PARENT` in the commands of an open session, where a boundary's would have its label. */
export const OPEN_PARENT = 'open';
