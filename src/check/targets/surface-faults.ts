// What the schema cannot see in an `http` target's surfaces.
import type { HttpConfig } from './config.js';
import { operationsOf, type Step, type SurfaceConfig, stepsOf } from './http/surface-config.js';
import { placeholdersIn, type TemplateFault } from './template.js';

const givenBy = (steps: Step[]): string[] =>
  steps.flatMap(({ id, save = {} }) => [
    ...(id === undefined ? [] : ['item.id']),
    ...Object.keys(save).map((name) => `saved.${name}`),
  ]);

/** The placeholders that an operation has from the start. `common` are those of every request. */
function knownIn(surface: SurfaceConfig, operation: string, common: string[]): string[] {
  const ofTenant = (prefix: string): string[] =>
    common.filter((name) => name.startsWith('tenant')).map((name) => name.replace('tenant', prefix));
  const writes = stepsOf(surface.write);
  const written = writes.length > 0 ? givenBy(writes) : ['item.id'];
  return [
    ...common,
    ...ofTenant('item.owner'),
    'item.key',
    'item.topic',
    ...(operation === 'write' ? [] : written),
    ...(operation === 'write' || operation === 'update' ? ['item.text'] : []),
    ...(operation.endsWith('share') ? ofTenant('reader') : []),
  ];
}

function hintFor(unknown: string, known: string[]): string {
  if (unknown === 'item.text') return 'It holds the canary, so only a write may send it. Use {{item.topic}}.';
  if (unknown === 'item.id') return "Point the write's `id` to it, as id: /id, or use {{item.key}}.";
  return `Use ${known.map((name) => `{{${name}}}`).join(', ')}.`;
}

function* operationFaults(operation: string, steps: Step[], known: string[]): Generator<Omit<TemplateFault, 'key'>> {
  for (const [index, step] of steps.entries()) {
    const here = [...known, ...givenBy(steps.slice(0, index))];
    const unknown = placeholdersIn(step).find((name) => !here.includes(name));
    if (unknown !== undefined) yield { problem: `{{${unknown}}} has no value`, hint: hintFor(unknown, here) };
  }
  const sent = placeholdersIn(steps);
  if (known.includes('item.text') && !sent.includes('item.text')) {
    yield { problem: 'it has no {{item.text}}', hint: 'Put it where the server expects what it is to keep.' };
  }
  const namesItem = sent.some((name) => /^(?:item\.(?:id|key|topic)$|saved\.)/.test(name));
  if (!namesItem && operation !== 'write' && !operation.startsWith('looks.')) {
    const hint = 'Name the item with {{item.id}} or {{item.key}}.';
    yield { problem: 'it names no item, and so could change data that the check did not write', hint };
  }
}

export function* surfaceFaults({ surfaces = {}, url }: HttpConfig, common: string[]): Generator<TemplateFault> {
  for (const [name, surface] of Object.entries(surfaces)) {
    const key = `surfaces.${name}`;
    if (surface.write === undefined && name !== 'chat') {
      yield { key, problem: 'it has no `write`', hint: 'Give the request that stores {{item.text}}, or write: chat.' };
    }
    if (url === undefined && [surface.write ?? 'chat', ...Object.values(surface.looks)].includes('chat')) {
      yield { key, problem: 'it uses chat, and the target has none', hint: 'Give `target.url`, `body` and `reply`.' };
    }
    for (const [operation, steps] of operationsOf(surface)) {
      for (const fault of operationFaults(operation, steps, knownIn(surface, operation, common))) {
        yield { key: `${key}.${operation}`, ...fault };
      }
    }
  }
}
