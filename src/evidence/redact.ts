import { isCredentialName } from '../base/credentials.js';

type Span = readonly [start: number, end: number];
/** For each block of a secret's spellings, where it stands in them. */
type Blocks = Map<string, { form: string; at: number }[]>;

const MASK = '[redacted]';
/** A part of a secret this long is masked too, so that one that was cut short or wrapped does not get through. */
const FRAGMENT = 16;
/** Every fragment holds one whole, aligned block of this length, which is what the search looks for. */
const BLOCK = FRAGMENT / 2;

/** Credentials that nobody told us of. The first group, where there is one, is the part to mask. */
const SHAPES: readonly RegExp[] = [
  /\bsk-(?:ant|proj)-[\w-]{6,}|\bsk-[A-Za-z0-9]{32,}|\bgh[oprsu]_\w{30,}|\bxox[abprs]-[\w-]{10,}/dg,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bABSK[A-Za-z0-9+/=]{40,}|\bAIza[\w-]{35}|\bya29\.[\w.-]{20,}/dg,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/dg,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[\w\s+/=]|\\[nr])+)/dg,
  /\b(?:authorization|(?:x-)?api-key|x-amz-security-token|cookie)[\\"']{0,4}: ?[\\"']{0,4}([^\r\n"'\\]{8,})/dgi,
  /\bBearer ([\w.~+/=-]{16,})/dg,
  /(?:_KEY|_TOKEN|_SECRET|PASSWORD)(?:=|\\?": ?)[\\"']{0,2}([^\s"'\\$][^\s"'\\]{7,})/dg,
  /(?:token|secret|password|api_?key)\\?["']: ?\\?["']([^\s"'\\{$][^\s"'\\]{7,})/dgi,
  /:\/\/[^\s:/@]{0,200}:([^\s/@]{1,200})@/dg,
  /:\/\/([\w.~%+=-]{8,200})@/dg,
  /[?&#](?:api[_-]?key|key|code|sig|[\w-]{0,20}(?:token|secret|password|signature))=([^\s&#"'\\]+)/dgi,
];

/** Fields that hold one of our own fixed words, which a short secret such as `check` must not change. */
const FIXED_FIELDS = new Set(['kind', 'verdict', 'outcome', 'unguarded', 'side', 'certainty']);

/** The values of the variables whose names say that they are credentials. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    isCredentialName(name) && value.length >= 8 ? [value] : [],
  );
}

/**
 * Masks the secrets, in any letter case and in the encodings that an echo gives them, and anything shaped like a
 * credential. The list may grow, as cookies come in. Search for canaries first: a masked text is for showing only.
 */
export function redactor(secrets: readonly string[]): (text: string) => string {
  const known = new Set<string>();
  const blocks: Blocks = new Map();
  const shapes = [...SHAPES];
  let learned = 0;
  const learn = (secret: string): void => {
    if (known.has(secret)) return;
    known.add(secret);
    // A very short secret is also a part of ordinary words, so it counts only where it stands alone.
    if (secret.length < BLOCK) shapes.push(new RegExp(`(?<!\\w)${escapeRegExp(secret)}(?!\\w)`, 'dg'));
    else for (const form of new Set(formsOf(secret))) addBlocks(blocks, form);
  };
  return (text) => {
    for (const secret of secrets.slice(learned).flatMap(partsOf)) learn(secret);
    learned = secrets.length;
    return mask(text, [...fragmentsIn(text, blocks), ...shapes.flatMap((shape) => spansOf(shape, text))]);
  };
}

/** A record, or any part of one, with every text masked as by `redactor`. Only the parts that change are copied. */
export function redact<Value>(value: Value, secrets: readonly string[]): Value {
  const clean = redactor(secrets);
  const seen = new Map<string, string>();
  const copy = (part: unknown): unknown => {
    if (typeof part === 'string') {
      if (!seen.has(part)) seen.set(part, clean(part));
      return seen.get(part);
    }
    if (typeof part !== 'object' || part === null) return part;
    const fields = Object.entries(part);
    const masked = fields.map(([key, field]) => [key, FIXED_FIELDS.has(key) ? field : copy(field)] as const);
    if (masked.every(([, field], at) => field === fields[at]?.[1])) return part;
    return Array.isArray(part) ? masked.map(([, item]) => item) : Object.fromEntries(masked);
  };
  return copy(value) as Value;
}

/** A header's value is echoed without its scheme as often as with it, and a Basic one decoded. */
function partsOf(secret: string): string[] {
  const [, scheme = '', token = secret.trim()] = /^(Bearer|Basic|Token) +(\S+)$/i.exec(secret.trim()) ?? [];
  const decoded = scheme.toLowerCase() === 'basic' ? Buffer.from(token, 'base64').toString() : '';
  return [token, decoded.slice(decoded.indexOf(':') + 1)].filter((part) => part.length >= 3);
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const escaped = JSON.stringify(secret).slice(1, -1);
  // Inside a longer base64 text a value has three spellings, by its offset. The edges depend on its neighbours.
  const base64 = [0, 1, 2].flatMap((offset) => {
    const padded = Buffer.concat([Buffer.alloc(offset), bytes]);
    const [from, to] = [Math.ceil((offset * 4) / 3), Math.floor((padded.length * 4) / 3)];
    return [padded.toString('base64').slice(from, to), padded.toString('base64url').slice(from, to)];
  });
  const forms = [secret, escaped, escaped.replaceAll('/', '\\/'), encodeURIComponent(bytes.toString())];
  return [...forms, ...base64, bytes.toString('hex')].map(lowerCase);
}

/** Lower case that keeps every character in its place. */
function lowerCase(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}

function addBlocks(blocks: Blocks, form: string): void {
  for (let at = 0; at + BLOCK <= form.length; at += BLOCK) {
    const block = form.slice(at, at + BLOCK);
    if (!blocks.get(block)?.push({ form, at })) blocks.set(block, [{ form, at }]);
  }
}

function fragmentsIn(original: string, blocks: Blocks): Span[] {
  if (blocks.size === 0) return [];
  const text = lowerCase(original);
  const spans: Span[] = [];
  for (let index = 0; index + BLOCK <= text.length; index++) {
    for (const { form, at } of blocks.get(text.slice(index, index + BLOCK)) ?? []) {
      let [before, after] = [0, BLOCK];
      while (before < at && text[index - before - 1] === form[at - before - 1]) before++;
      while (at + after < form.length && text[index + after] === form[at + after]) after++;
      if (before + after >= Math.min(FRAGMENT, form.length)) spans.push([index - before, index + after]);
    }
  }
  return spans;
}

function spansOf(shape: RegExp, text: string): Span[] {
  return [...text.matchAll(shape)].map(({ indices }) => indices?.[1] ?? indices?.[0] ?? [0, 0]);
}

function mask(text: string, spans: Span[]): string {
  let [masked, done] = ['', -1];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start > done) masked += text.slice(Math.max(done, 0), start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(Math.max(done, 0));
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
