import { count } from '../../base/text.js';
import type { AuditResult, Control, Evidence } from '../../evidence/record.js';
import { excerpt, gist, type Piece } from '../excerpt.js';
import { timeOf } from '../facts.js';
import { trialsOf } from '../figures.js';
import { isCheck, isRoute, isTranscript, type Result, statusOf } from '../status.js';
import { badge, type Content, html, type Markup, prose, SIGNS, table } from './markup.js';

const MOST_ITEMS = 24;
const TEXT_BUDGET = 6000;

const KINDS: Record<Evidence['kind'], string> = {
  prompt: 'Prompt',
  reply: 'Reply',
  'tool-call': 'Tool call',
  judge: 'Judge',
  request: 'Request',
  screen: 'Screen',
  row: 'Row',
  note: 'Note',
};

export function nameOf(result: Result): string {
  return isTranscript(result) ? result.path : result.id;
}

/** The anchor is inside the fold, because a browser unfolds what hides the target of a link. */
export function resultDetails(result: Result, anchor: string, open: boolean): Markup {
  const status = statusOf(result);
  // A passed case's reason ends in a statistical bound, which is for the reader who opens it.
  const folded = isCheck(result) && status.tone === 'good';
  return html`<details class="result ${status.tone}"${open && html` open`}>
    <summary>${badge(status)} <b>${nameOf(result)}</b> <span class="why">${folded ? trialsOf(result) : prose(result.reason)}</span></summary>
    <div class="body" id="${anchor}" tabindex="-1">
      ${folded && html`<p>${prose(result.reason)}</p>`}
      ${isRoute(result) && result.title !== '' && html`<p class="muted">${prose(result.title)}</p>`}
      ${result.fix && html`<p class="fix"><b>Fix.</b> ${prose(result.fix)}</p>`}
      ${controls(result.controls)}${isTranscript(result) && crossings(result)}${evidence(result)}
      <a class="back" href="#picture">Back to the overview</a>
    </div></details>`;
}

function controls(list: readonly Control[]): Content {
  const items = list.map(({ name, passed, detail }) => {
    const tone = passed ? 'good' : 'unsure';
    return html`<li><b class="${tone}">${SIGNS[tone]} ${name}${passed ? '' : ' (not met)'}:</b> ${detail}</li>`;
  });
  return list.length > 0 && html`<ul class="controls" aria-label="Controls">${items}</ul>`;
}

function crossings({ crossings, providers, boundary }: AuditResult): Markup {
  const rows = crossings
    .slice(0, MOST_ITEMS)
    .map(({ from, to, line, at, certainty }) => [`${from} → ${to}`, line, timeOf(at ?? ''), certainty]);
  return html`<p class="muted">Providers: ${providers.join(' → ') || 'none named'}. Boundary: ${boundary ?? 'none'}.</p>
    ${table(['Crossing', 'Line', 'When', 'How sure'], rows)}`;
}

function evidence(result: Result): Content {
  if (!isRoute(result)) return sides(result.evidence, 'Session A: planted', 'Session B: looked for');
  const run = (items: Evidence[]): Content => sides(items, 'A: planted in the boundary', 'B: seen outside');
  const guarded = result.evidence.filter((item) => !item.control);
  const control = result.evidence.filter((item) => item.control);
  if (control.length === 0) return run(guarded);
  return html`<h3 class="run">With the guard</h3>${run(guarded)}
    <h3 class="run">The control: the same steps with no guard</h3>${run(control)}`;
}

function sides(items: readonly Evidence[], a: string, b: string): Content {
  const on = (side: Evidence['side']): Evidence[] => items.filter((item) => item.side === side);
  const column = (title: string, own: Evidence[]): Content =>
    own.length > 0 && html`<div><h3>${title}</h3>${itemList(own)}</div>`;
  return [html`<div class="sides">${column(a, on('A'))}${column(b, on('B'))}</div>`, itemList(on(undefined))];
}

function itemList(items: readonly Evidence[]): Content {
  const marked = (item: Evidence): number => (item.marks?.length ? 0 : 1);
  const kept = new Set(items.toSorted((a, b) => marked(a) - marked(b)).slice(0, MOST_ITEMS));
  const left = items.length - kept.size;
  return [
    items.filter((item) => kept.has(item)).map(figure),
    left > 0 && html`<p class="muted">The record holds ${count(left, 'more item')}.</p>`,
  ];
}

/** A long text shows its gist, and folds the whole away under it. */
function figure({ kind, label, input = '', text, marks = [], error }: Evidence): Markup {
  const plain = kind === 'note' || label.toLowerCase() === kind;
  const caption = plain ? label : `${KINDS[kind]}: ${label}`;
  const [call, output] = [gist(input, [], 2), gist(text, marks, kind === 'prompt' ? 1 : 4)];
  const isCut = (pieces: Piece[]): boolean => pieces.some(({ role }) => role === 'gap');
  const whole = isCut(call) || isCut(output);
  return html`<figure><figcaption>${caption}${error && ' (error)'}</figcaption>
    ${input !== '' && !isCut(call) && pre(call, 'input')}${pre(output)}
    ${
      whole &&
      html`<details><summary>${isCut(call) ? 'With its input' : 'More of it'}</summary>
      ${input !== '' && pre(excerpt(input, marks, TEXT_BUDGET), 'input')}${pre(excerpt(text, marks, TEXT_BUDGET))}</details>`
    }
    </figure>`;
}

function pre(pieces: readonly Piece[], role = 'output'): Markup {
  const parts = pieces.map(({ text, role }) => {
    if (role === 'plain') return text;
    return role === 'canary' ? html`<mark>${text}</mark>` : html`<i>${text}</i>`;
  });
  return html`<pre class="${role}">${parts.length > 0 ? parts : html`<i>empty</i>`}</pre>`;
}
