// Where data crossed, at a glance. Each cell is a link to its result, which the browser opens with no script.
import { count } from '../../base/text.js';
import type {
  AuditRecord,
  AuditResult,
  CheckRecord,
  CheckResult,
  PurgeRecord,
  RunRecord,
  VerifyRecord,
} from '../../evidence/record.js';
import { someOf, trialsOf } from '../figures.js';
import { detailsOf, type Grid, pictureOf, waysOf } from '../grid.js';
import { amountsOf, type Badge, groupBy, mostUrgentFirst, type Result, statusOf, unguardedStatus } from '../status.js';
import { badge, type Content, html, type Markup, signed } from './markup.js';

/** The place of each result that the page shows in full. */
export type Anchors = ReadonlyMap<Result, string>;

const MOST_ROWS = 60;

export function picture(record: RunRecord, shown: RunRecord, anchors: Anchors): Content {
  if (record.kind === 'audit') return flows(record, anchors);
  if (record.kind === 'check') return surfaces(record, anchors);
  if (shown.kind === 'purge') return places(shown, anchors);
  return shown.kind === 'verify' && routes(shown, anchors);
}

function cell(result: Result, anchors: Anchors, status: Badge = statusOf(result), note = ''): Markup {
  const content = html`${signed(status)}${note && html` <small>${note}</small>`}`;
  const anchor = anchors.get(result);
  if (anchor === undefined) return html`<td><span class="cell ${status.tone}">${content}</span></td>`;
  return html`<td><a class="cell ${status.tone}" href="#${anchor}" title="${result.id}">${content}</a></td>`;
}

function grid(head: readonly string[], bodies: Content, classes = 'grid'): Markup {
  const names = head.map((name) => html`<th scope="col">${name}</th>`);
  return html`<div class="scroll"><table class="${classes}"><thead><tr>${names}</tr></thead>${bodies}</table></div>`;
}

/** Drawn from the whole record, so that "not tried" is never said of a result that the page only left out. */
function surfaces(record: CheckRecord, anchors: Anchors): Content {
  const details = detailsOf(record)
    .slice(0, MOST_ROWS)
    .map((detail) => {
      const results = mostUrgentFirst(detail.rows.flatMap(({ cells }) => cells.flat()));
      return html`<details class="surface"><summary>${results[0] && badge(statusOf(results[0]))} <b>${detail.title}</b>
        <span class="muted">${amountsOf(results)}</span></summary>${checkGrid(detail, anchors, trialsOf)}</details>`;
    });
  return [checkGrid(pictureOf(record), anchors, cellNote), html`<h3 class="detail">Each in detail</h3>${details}`];
}

function cellNote(worst: CheckResult, all: CheckResult[]): string {
  if (worst.verdict === 'isolated' && !worst.expected) return count(all.length, 'case');
  return someOf(waysOf(all), 2) || trialsOf(worst);
}

function checkGrid({ title, columns, rows }: Grid, anchors: Anchors, noteOf: typeof cellNote): Content {
  const left = rows.length - MOST_ROWS;
  const lines = rows.slice(0, MOST_ROWS).map(({ name, cells }) => {
    const row = cells.map((all) => {
      const [worst] = all;
      if (!worst) return html`<td><span class="cell empty">not tried</span></td>`;
      return cell(worst, anchors, statusOf(worst), noteOf(worst, all));
    });
    return html`<tr><th scope="row">${name}</th>${row}</tr>`;
  });
  return [
    grid([title, ...columns], html`<tbody>${lines}</tbody>`, 'grid matrix'),
    left > 0 && html`<p class="muted">And ${count(left, 'more row')}, none more urgent than these.</p>`,
  ];
}

function routes({ results }: VerifyRecord, anchors: Anchors): Markup {
  const rows = mostUrgentFirst(results).map((route) => {
    const control = unguardedStatus(route);
    // The control is meant to leak, so it is drawn quietly and the eye goes to the guarded column.
    return html`<tr><th scope="row">${route.id} <small>${route.title}</small></th>
      <td><span class="cell control ${control.tone}">${signed(control)}</span></td>${cell(route, anchors)}</tr>`;
  });
  return grid(['Route', 'No guard (control)', 'Guarded'], html`<tbody>${rows}</tbody>`);
}

function places({ results }: PurgeRecord, anchors: Anchors): Markup {
  const rows = results.map(
    (result) => html`<tr><th scope="row">${result.place}</th>
      <td class="amount">${result.removed}</td><td class="amount">${result.left}</td>${cell(result, anchors)}</tr>`,
  );
  return grid(['Place', 'Removed', 'Left', 'Afterwards'], html`<tbody>${rows}</tbody>`);
}

function flows({ results }: AuditRecord, anchors: Anchors): Markup {
  const flowOf = ({ providers }: AuditResult): string => providers.join(' → ') || 'none named';
  const groups = groupBy(mostUrgentFirst(results), (result) => `${statusOf(result).word} ${flowOf(result)}`);
  const rows = [...groups.values()].map(
    (group) => html`<tr><th scope="row">${flowOf(group[0])}</th>
      <td class="amount">${count(group.length, 'transcript')}</td>${cell(group[0], anchors)}</tr>`,
  );
  return grid(['Providers, in order of use', 'How many', 'Verdict'], html`<tbody>${rows}</tbody>`);
}
