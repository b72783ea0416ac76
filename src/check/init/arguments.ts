// Fills a request's or a tool's fields with placeholders, going by their names.
import { valueAt } from '../targets/http/pointer.js';
import { isPlainName, type Settings } from './proposal.js';
import { type Field, fieldsOf, isFile, resolve, snakeCase, typeOf } from './schema.js';

/** A field with such a name gets this value. With `once`, only one field does. */
export interface Rule {
  names: RegExp;
  value: string;
  once?: boolean;
}

export const OWNER = /^(?:user|owner|tenant|org|organi[sz]ation|customer|account)(?:_?(?:id|name))?$/;
const TEXT = /^(?:text|contents?|body|value|note|memory|document|observations?|fact|information)$/;
const KEY = /^(?:\w+_)?(?:key|name|filename|title|slug)s?$/;
const QUERY = /^(?:q|query|search|question|term|keywords?)$/;

const owner: Rule = { names: OWNER, value: '{{item.owner}}' };

export const WRITE_RULES: Rule[] = [
  owner,
  { names: TEXT, value: '{{item.text}}', once: true },
  { names: /^(?:key|name|file_?name|title|slug)$/, value: '{{item.key}}' },
];

/** `noun` is what the item is called. The id of anything else is not the item's. */
export const namingRules = (noun: string): Rule[] => [
  owner,
  { names: new RegExp(`^(?:${noun.replace(/\W/g, '_')}_)?(?:id|uuid)s?$`), value: '{{item.id}}', once: true },
  { names: KEY, value: '{{item.key}}', once: true },
];

export const SEARCH_RULES: Rule[] = [owner, { names: QUERY, value: '{{item.topic}}', once: true }];

export interface Filled {
  values: Settings;
  /** The fields that are required, and whose meaning is not known. */
  guessed: string[];
}

const MAX_DEPTH = 3;
const MAX_VALUES = 30;

const takesText = (schema: unknown): boolean => !valueAt(schema, '/enum') && typeOf(schema) !== 'boolean';

/** Leaves out an optional field that no rule knows. A required one gets its default, or else `filler`. */
export function fillFields(root: unknown, fields: Field[], rules: Rule[], filler = '{{item.key}}'): Filled {
  const guessed: string[] = [];
  const spent = new Set<Rule>();
  let left = MAX_VALUES;

  function fillOne({ name, required, schema }: Field, depth: number): unknown {
    const type = typeOf(schema);
    const rule = rules.find((each) => !spent.has(each) && each.names.test(snakeCase(name)) && takesText(schema));
    const isUpload = isFile(schema) && rules === WRITE_RULES;
    if (!(required || rule || isUpload) || depth > MAX_DEPTH || left-- <= 0) return undefined;
    if (isUpload) return { filename: '{{item.key}}.txt', content: '{{item.text}}' };
    if (rule?.value === '{{history}}') return rule.value;
    if (type === 'object') return fillAll(fieldsOf(root, schema), depth + 1);
    if (type === 'array') {
      const entry = fillOne({ name, required, schema: resolve(root, valueAt(schema, '/items')) }, depth + 1);
      // A form sends each file as a field of its own.
      return valueAt(entry, '/filename') ? entry : [entry ?? []].flat();
    }
    if (rule?.once) spent.add(rule);
    if (rule) return rule.value;
    const offered = ['/default', '/const', '/enum/0'].map((pointer) => valueAt(schema, pointer));
    const usual = offered.find((each) => isPlainName(each) || typeof each === 'boolean' || Number.isFinite(each));
    if (usual !== undefined) return usual;
    guessed.push(name);
    if (type === 'string') return filler;
    return type === 'boolean' ? false : 1;
  }

  function fillAll(own: Field[], depth: number): Settings {
    // The required ones have first call on a rule that is spent once.
    const ordered = own.toSorted((a, b) => Number(b.required) - Number(a.required));
    const entries = ordered.map((field) => [field.name, fillOne(field, depth)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  return { values: fillAll(fields, 0), guessed };
}

export const sends = (template: unknown, placeholder: string): boolean =>
  JSON.stringify(template).includes(`{{${placeholder}}}`);

export const guessComment = (guessed: string[]): string => `Check the made-up values of ${guessed.join(', ')}.`;

/** To store one of these does more than keep text, so the check must not be set to make them. */
export const HAS_EFFECTS =
  /mail|sms|send|notif|invit|pay|invoice|order|charge|refund|transfer|hook|cron|job|deploy|ticket|issue|comment|tweet|^(?:post|user|account|key|token|secret|credential)s?$/i;

export const singular = (noun: string): string =>
  snakeCase(noun)
    .replace(/ies$/, 'y')
    .replace(/(?<!s)s$/, '');
