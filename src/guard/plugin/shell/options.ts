// A program's options and operands, as getopt reads them.
import type { ShellWord } from './words.js';

export interface Arguments {
  operands: ShellWord[];
  /** Whether one of these options is given. A name has no dashes in front: `r`, `recursive`. */
  has(...names: string[]): boolean;
  valuesOf(...names: string[]): string[];
}

/** `takesValue` tells by an option's name whether a value follows it. */
export function readArguments(words: readonly ShellWord[], takesValue: RegExp): Arguments {
  const options: { name: string; value?: string }[] = [];
  const operands: ShellWord[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [, long, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word.value) ?? [];
    if (word.value === '--') operands.push(...rest.splice(0));
    else if (long)
      options.push({ name: long, value: attached ?? (takesValue.test(long) ? rest.shift()?.value : undefined) });
    else if (/^-./.test(word.value)) {
      const letters = [...word.value.slice(1)];
      const last = letters.findIndex((letter) => takesValue.test(letter));
      options.push(...letters.slice(0, last < 0 ? undefined : last).map((name) => ({ name })));
      const name = letters[last];
      if (name) options.push({ name, value: letters.slice(last + 1).join('') || rest.shift()?.value });
    } else operands.push(word);
  }
  const given = (names: string[]): typeof options => options.filter(({ name }) => names.includes(name));
  return {
    operands,
    has: (...names) => given(names).length > 0,
    valuesOf: (...names) => given(names).flatMap(({ value }) => value ?? []),
  };
}
