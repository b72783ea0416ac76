import { printable } from '../../base/text.js';
import type { Badge, Tone } from '../status.js';

/** Markup of our own. Only `html` makes one, so that a string is always text. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type Content = Markup | string | number | false | undefined | readonly Content[];

export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  // Our own line breaks and indentation between tags are not worth a byte each in a large report.
  const own = parts.map((part) => part.replace(/\n\s*/g, ' '));
  return new Markup(own.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  const text = printable(String(content).replaceAll('\r\n', '\n'));
  return text.replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** A shape for each tone, for print and for readers who do not see its colour. */
export const SIGNS: Record<Tone, string> = { bad: '✕', unsure: '?', neutral: '–', good: '✓' };

export function signed({ word, tone }: Badge): Markup {
  return html`<span aria-hidden="true">${SIGNS[tone]}</span> ${word}`;
}

export function badge(status: Badge): Markup {
  return html`<span class="badge ${status.tone}">${signed(status)}</span>`;
}

/** A sentence, with what it has in backticks set as code. */
export function prose(text: string): Content {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part));
}

/** A titled section, or nothing when it has no items. */
export function section(id: string, title: string, items: readonly unknown[], body: Content): Content {
  return items.length > 0 && html`<section id="${id}"><h2>${title}</h2>${body}</section>`;
}

export function table(head: readonly string[], rows: readonly (readonly Content[])[]): Content {
  const body = rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`);
  const names = head.map((name) => html`<th scope="col">${name}</th>`);
  return rows.length > 0 && html`<table class="plain"><thead><tr>${names}</tr></thead><tbody>${body}</tbody></table>`;
}

export function factList(facts: readonly (readonly [string, string])[]): Content {
  const items = facts.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`);
  return facts.length > 0 && html`<dl>${items}</dl>`;
}
