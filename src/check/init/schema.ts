// The little of JSON Schema that a proposal needs. Every walk is bounded, since a document may refer to itself.
import { valueAt } from '../targets/http/pointer.js';
import { isPlainName } from './proposal.js';

const MAX_LINKS = 8;
const MAX_FIELDS = 60;

export interface Field {
  name: string;
  required: boolean;
  schema: unknown;
}

export const listAt = (value: unknown, pointer: string): unknown[] => {
  const list = valueAt(value, pointer);
  return Array.isArray(list) ? list : [];
};

export const entriesAt = (value: unknown, pointer: string): [string, unknown][] => {
  const map = valueAt(value, pointer);
  return typeof map === 'object' && map !== null ? Object.entries(map) : [];
};

/** Follows references within `root`, and takes the first of several choices. One to another document is not fetched. */
export function resolve(root: unknown, schema: unknown): unknown {
  let current = schema;
  for (let links = 0; links < MAX_LINKS; links++) {
    const reference = valueAt(current, '/$ref');
    const choices = [...listAt(current, '/anyOf').slice(0, 2), ...listAt(current, '/oneOf').slice(0, 2)];
    const choice = choices.find((each) => valueAt(each, '/type') !== 'null');
    if (typeof reference === 'string') current = reference.startsWith('#/') ? valueAt(root, reference.slice(1)) : {};
    else if (choice && !valueAt(current, '/properties')) current = choice;
    else return current;
  }
  return {};
}

export function fieldsOf(root: unknown, schema: unknown): Field[] {
  const whole = resolve(root, schema);
  const parts = [whole, ...listAt(whole, '/allOf').slice(0, MAX_LINKS)].map((part) => resolve(root, part));
  const required = new Set(parts.flatMap((part) => listAt(part, '/required').slice(0, MAX_FIELDS)));
  return parts
    .flatMap((part) => entriesAt(part, '/properties').slice(0, MAX_FIELDS))
    .filter(([name, each]) => isPlainName(name) && valueAt(each, '/readOnly') !== true)
    .slice(0, MAX_FIELDS)
    .map(([name, each]) => ({ name, required: required.has(name), schema: resolve(root, each) }));
}

export function typeOf(schema: unknown): unknown {
  const type = [valueAt(schema, '/type')].flat().find((each) => each !== 'null');
  return type ?? (valueAt(schema, '/properties') || valueAt(schema, '/allOf') ? 'object' : 'string');
}

export const isFile = (schema: unknown): boolean =>
  valueAt(schema, '/format') === 'binary' || valueAt(schema, '/contentMediaType') === 'application/octet-stream';

/** `userId` and `X-User-Id` as `user_id`. */
export const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase()
    .replace(/^x_/, '');

/** The pointer to the first field, at the top or one level down, whose name is one of `names`. */
export function pointerTo(root: unknown, schema: unknown, names: RegExp): string | undefined {
  // A response's id is often marked read-only, which `fieldsOf` leaves out.
  const namesIn = (each: unknown): string[] =>
    [...entriesAt(resolve(root, each), '/properties'), ...fieldsOf(root, each).map(({ name }) => [name])]
      .map(([name]) => name)
      .filter((name): name is string => isPlainName(name) && names.test(snakeCase(name)));
  const inner = fieldsOf(root, schema).flatMap((field) => namesIn(field.schema).map((name) => `${field.name}/${name}`));
  const [first] = [...namesIn(schema), ...inner];
  return first && `/${first}`;
}
