import { type Document, isPair, isScalar, visit } from 'yaml';
import { CofferdamError } from '../../base/errors.js';

/** Under these keys of a target, every value is sent as text. */
const TEXT_KEYS = new Set<unknown>(['headers', 'tenants', 'env', 'run']);

/** YAML reads `007` as 7 and `2024.10` as 2024.1, which would name another tenant or another version. */
export function keepSpelling(document: Document, at: (offset: number) => string): void {
  visit(document, {
    Scalar(role, node, above) {
      if (typeof node.value !== 'number' || node.source === undefined) return;
      const keys = above.filter(isPair).map(({ key }) => (isScalar(key) ? key.value : undefined));
      const data = keys.includes('body') || keys.includes('options');
      const argument = keys.at(-1) === 'close' && typeof role === 'number';
      if (role === 'key' || (!data && (argument || keys.some((key) => TEXT_KEYS.has(key))))) node.value = node.source;
      else if (/^-?\d+$/.test(node.source) && !Number.isSafeInteger(node.value)) {
        const cause = `${at(node.range?.[0] ?? 0)}: ${node.source} has too many digits for a number.`;
        throw new CofferdamError(cause, 'Put quotes around it.');
      }
    },
  });
}
