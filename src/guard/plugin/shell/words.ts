// What a word of a shell command comes to, as far as that can be known without running anything.
import type { ParameterExpansionPart, Word, WordPart } from 'unbash';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface ShellWord {
  /** As typed, with its quotes. */
  text: string;
  /** Without quotes, and with the known variables filled in. A leading `~`, wildcards and unknown variables stay. */
  value: string;
}

/** Stands for what a command prints, and reads as one more unknown variable. */
const UNKNOWN_OUTPUT = '$_';
const PRINTS_FOLDER = /^(\$\(pwd\)|`pwd`)$/;
/** Bash would drop these backslashes, but whoever typed them meant a Windows path. */
const WINDOWS_SPELLING = /^["']?([a-z]:\\|\\\\|\$env:)/i;
const LOOSE_VARIABLE = /\$\{(?:env:)?(\w+)(?::?-([^}]*))?\}|\$(?:env:)?(\w+)/gi;
/** PowerShell's own variables, and those of its environment. */
const IGNORES_CASE = /^\$\{?(env:|(home|pwd)\b)/i;

function parameterValue({ parameter, prefix, operation, text }: ParameterExpansionPart, variables: Variables): string {
  if (prefix || (operation && operation.type !== 'Default')) return text;
  const value = variables[parameter];
  if (!operation || operation.operator.endsWith('?')) return value ?? text;
  const operand = expandWord(operation.operand, variables).value;
  return operation.operator.endsWith('+') ? operand : value || operand;
}

function partValue(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return joinParts(part.parts, variables);
    case 'SimpleExpansion':
      return variables[part.text.slice(1)] ?? part.text;
    case 'ParameterExpansion':
      return parameterValue(part, variables);
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return (PRINTS_FOLDER.test(part.text) && variables.PWD) || UNKNOWN_OUTPUT;
    default:
      return part.text;
  }
}

function joinParts(parts: readonly WordPart[], variables: Variables): string {
  return parts.map((part) => partValue(part, variables)).join('');
}

export function expandWord({ text, value, parts }: Word, variables: Variables): ShellWord {
  if (WINDOWS_SPELLING.test(text)) return expandLoosely(text, variables);
  return { text, value: parts ? joinParts(parts, variables) : value };
}

/** For a word of a language that is not Bash, whose rules of quoting we do not know. */
export function expandLoosely(text: string, variables: Variables): ShellWord {
  const filledIn = text.replace(LOOSE_VARIABLE, (all, braced, fallback, bare) => {
    const name: string = braced ?? bare;
    return variables[name] ?? variables[IGNORES_CASE.test(all) ? name.toUpperCase() : name] ?? fallback ?? all;
  });
  return { text, value: filledIn.replace(/\\([\s'"()$])|['"]/g, '$1') };
}
