// Follows a Bash script through its syntax tree, and lists the simple commands that it may run.
import {
  type AndOr,
  type Assignment,
  type Command,
  forEachChild,
  type Pipeline,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
} from 'unbash';
import { eitherScope, type ShellScope, withVariable } from './scope.js';
import { emptyCommand, type SimpleCommand, scopeAfter } from './simple-command.js';
import { expandWord, type ShellWord } from './words.js';

export interface BashReading {
  commands: SimpleCommand[];
  /** What one command prints may become another's argument, through `$(…)`, backticks or `<(…)`. */
  substitutes: boolean;
  /** With a syntax error, `commands` may lack some. */
  hasErrors: boolean;
}

class BashReader {
  readonly reading: BashReading = { commands: [], substitutes: false, hasErrors: false };
  private readonly piped = new Set<SyntaxNode>();

  /** Lists the commands in a node, and gives the scope that it leaves behind. */
  visit(node: SyntaxNode, scope: ShellScope): ShellScope {
    switch (node.type) {
      case 'Script':
        if (node.errors?.length) this.reading.hasErrors = true;
        return this.visitChildren(node, scope);
      case 'Command':
        return this.visitCommand(node, scope);
      case 'AndOr':
        return this.visitChain(node, scope);
      case 'Pipeline':
        return this.visitPipeline(node, scope);
      case 'Statement': {
        const after = this.visit(node.command, scope);
        return node.background ? scope : after;
      }
      case 'Subshell':
        this.visit(node.body, scope);
        return scope;
      case 'BraceGroup':
        return this.visitChildren(node.body, scope);
      // What is left of the lists are the parts of branches, loops and functions, which may not run.
      case 'CompoundList':
        return eitherScope(this.visitChildren(node, scope), scope);
      case 'Redirected':
        this.reading.commands.push(this.redirected(node.redirects, scope));
        return this.visit(node.command, scope);
      case 'Word':
        this.reading.commands.push({ ...emptyCommand(scope), values: [this.expand(node, scope)] });
        return scope;
      default:
        return this.visitChildren(node, scope);
    }
  }

  private visitChildren(node: SyntaxNode, scope: ShellScope): ShellScope {
    let current = scope;
    forEachChild(node, (child) => {
      current = this.visit(child, current);
    });
    return current;
  }

  /** True for a command that does not fail in a folder that the shell has just entered. */
  private onlyLooks(node: SyntaxNode): boolean {
    if (node.type === 'Pipeline') return node.commands.every((command) => this.onlyLooks(command));
    return node.type === 'Command' && /^(du|echo|head|ls|pwd|sort|tail|true|wc)$/.test(node.name?.value ?? '');
  }

  /** A chain of `&&` and `||` may stop after any of its commands. */
  private visitChain({ commands, operators }: AndOr, scope: ShellScope): ShellScope {
    let current = scope;
    let atAnyStop: ShellScope | undefined;
    let onlyLooked = true;
    for (const [index, command] of commands.entries()) {
      const followsFailure = operators[index - 1] === '||';
      const before = followsFailure ? eitherScope(atAnyStop ?? current, scope) : current;
      const after = this.visit(command, before);
      // In `cd DIR || exit`, the failure does not reach the commands that follow.
      if (followsFailure && after === before) continue;
      current = followsFailure ? eitherScope(after, current) : after;
      // In `cd DIR && ls && cd ..`, the way back is taken to be reached, as a `cd` is taken to succeed.
      const moved = after.folders !== before.folders;
      atAnyStop = moved && onlyLooked && !followsFailure ? current : eitherScope(current, atAnyStop ?? current);
      onlyLooked &&= moved || this.onlyLooks(command);
    }
    return atAnyStop ?? scope;
  }

  /** Each command of a pipe has a shell of its own, except that zsh runs the last one in the present shell. */
  private visitPipeline({ commands }: Pipeline, scope: ShellScope): ShellScope {
    for (const command of commands.slice(1)) this.piped.add(command);
    const last = commands.map((command) => this.visit(command, scope)).at(-1) ?? scope;
    return commands.length === 1 || last === scope ? last : eitherScope(last, scope);
  }

  private visitSubstitutions(node: SyntaxNode, scope: ShellScope): void {
    if (node.type !== 'Script') {
      forEachChild(node, (child) => this.visitSubstitutions(child, scope));
      return;
    }
    this.reading.substitutes = true;
    this.visit(node, scope);
  }

  private expand(word: Word, scope: ShellScope): ShellWord {
    this.visitSubstitutions(word, scope);
    return expandWord(word, scope.variables);
  }

  private redirected(redirects: readonly Redirection[], scope: ShellScope): SimpleCommand {
    const command = emptyCommand(scope);
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        this.visitSubstitutions(redirect.body, scope);
        command.hereDocuments.push(redirect.body.text);
      } else if (redirect.target) {
        const target = this.expand(redirect.target, scope);
        if (redirect.operator.includes('<')) command.inputs.push(target);
        if (redirect.operator.includes('>')) command.outputs.push(target);
      }
    }
    return command;
  }

  private assign({ name, value, append }: Assignment, scope: ShellScope, command: SimpleCommand): ShellScope {
    const words = (value.type === 'Word' ? [value] : value.elements).map((word) => this.expand(word, scope));
    command.values.push(...words);
    const start = append ? (scope.variables[name] ?? '') : '';
    return withVariable(scope, name, start + (words[0]?.value ?? ''));
  }

  private visitCommand(node: Command, scope: ShellScope): ShellScope {
    const { name, prefix, args, redirects } = node;
    const command = { ...this.redirected(redirects, scope), isPiped: this.piped.has(node) };
    let assigned = scope;
    for (const part of prefix) {
      if (part.type === 'Assignment') assigned = this.assign(part, assigned, command);
    }
    // An assignment in front of a program lasts for that program only. One after `export` stays.
    if (name) assigned = scope;
    for (const part of name ? [name, ...args] : args) {
      if (part.type === 'Assignment') assigned = this.assign(part, assigned, command);
      else command.words.push(this.expand(part, scope));
    }
    this.reading.commands.push(command);
    return scopeAfter({ ...command, scope: assigned });
  }
}

export function readBash(source: string, scope: ShellScope): BashReading {
  const reader = new BashReader();
  reader.visit(parse(source), scope);
  return reader.reading;
}
