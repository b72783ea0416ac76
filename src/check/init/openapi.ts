// The operations of an OpenAPI 3 document, and a request for each.
import { valueAt } from '../targets/http/pointer.js';
import { fillFields, OWNER, type Rule } from './arguments.js';
import { isPlainName, type Settings } from './proposal.js';
import { entriesAt, type Field, fieldsOf, listAt, resolve, snakeCase } from './schema.js';

const METHODS = ['get', 'post', 'put', 'patch', 'delete'];
const BODY_TYPES = ['application/json', 'multipart/form-data', 'application/x-www-form-urlencoded'];
const PLAIN_PATH = /^(?:\/(?:(?!\.)[\w.:~-]+|\{[\w-]+\}))*\/?$/;
const MAX_PATH = 200;
const MAX_PARAMETERS = 60;

export const isPlainPath = (path: string): boolean => path.length <= MAX_PATH && PLAIN_PATH.test(path);

export interface Api {
  document: unknown;
  /** What each path lies below. */
  base: string;
  operations: Operation[];
}

export interface Operation {
  /** As `GET /files`. */
  label: string;
  method: string;
  /** Without a slash at its end. */
  path: string;
  written: string;
  definition: unknown;
  pathItem: unknown;
}

export interface ProposedRequest {
  operation: Operation;
  settings: Settings;
  guessed: string[];
}

export function operationsIn(document: unknown): Operation[] {
  return entriesAt(document, '/paths').flatMap(([written, pathItem]) =>
    METHODS.flatMap((key) => {
      const [method, definition] = [key.toUpperCase(), valueAt(pathItem, `/${key}`)];
      const path = written.replace(/\/$/, '');
      return definition ? [{ label: `${method} ${written}`, method, path, written, definition, pathItem }] : [];
    }),
  );
}

export function parametersOf({ document }: Api, { definition, pathItem }: Operation, place: string): Field[] {
  return [pathItem, definition]
    .flatMap((holder) => listAt(holder, '/parameters').slice(0, MAX_PARAMETERS))
    .map((each) => resolve(document, each))
    .flatMap((each) => {
      const name = valueAt(each, '/name');
      if (valueAt(each, '/in') !== place || !isPlainName(name)) return [];
      const schema = resolve(document, valueAt(each, '/schema'));
      return [{ name, required: valueAt(each, '/required') === true, schema }];
    });
}

function contentOf({ document }: Api, holder: unknown): { type: string; schema: unknown } | undefined {
  const content = new Map(entriesAt(resolve(document, holder), '/content'));
  const type = BODY_TYPES.find((each) => content.has(each));
  return type === undefined ? type : { type, schema: valueAt(content.get(type), '/schema') };
}

export function responseSchemaOf(api: Api, { definition }: Operation): unknown {
  const [, response] = entriesAt(definition, '/responses').find(([status]) => status.startsWith('2')) ?? [];
  return contentOf(api, response)?.schema;
}

export interface RequestOptions {
  rules: Rule[];
  /** For a parameter that ends the path, and names the item. */
  last?: string;
  /** The method that the config takes when it names none. By default, POST with a body and else GET. */
  usualMethod?: string;
  filler?: string;
}

/** Nothing if the path is not plain, or names something that the check has not made. */
export function requestFor(api: Api, operation: Operation, options: RequestOptions): ProposedRequest | undefined {
  const { rules, last, filler } = options;
  if (!isPlainPath(operation.written)) return undefined;
  const owner = rules.find(({ names }) => names === OWNER)?.value;
  const names = Array.from(operation.path.matchAll(/\{(.*?)\}/g), ([, name = '']) => name);
  const valueOfName = (name: string): string | undefined =>
    OWNER.test(snakeCase(name)) ? owner : operation.path.endsWith(`{${name}}`) ? last : undefined;
  if (!names.every(valueOfName)) return undefined;
  const path = operation.written.replace(/\{(.*?)\}/g, (_, name: string) => valueOfName(name) ?? '');

  const fill = (fields: Field[]) => fillFields(api.document, fields, rules, filler);
  const content = contentOf(api, valueAt(operation.definition, '/requestBody'));
  const [query, body] = [fill(parametersOf(api, operation, 'query')), fill(fieldsOf(api.document, content?.schema))];
  const pairs = Object.entries(query.values).map(([name, value]) => `${name}=${[value].flat().join()}`);
  const usualMethod = options.usualMethod ?? (content ? 'POST' : 'GET');
  const settings = {
    ...(operation.method !== usualMethod && { method: operation.method }),
    url: `${api.base}${path}${pairs.length > 0 ? '?' : ''}${pairs.join('&')}`,
    ...(content && content.type !== BODY_TYPES[0] && { headers: { 'content-type': content.type } }),
    ...(content && { body: body.values }),
  };
  return { operation, settings, guessed: [...query.guessed, ...body.guessed] };
}
