// Where data crossed, at a glance. Each cell is a link to its result, which the browser opens with no script.
import { count } from '../../base/text.js';
import type { AuditRecord, AuditResult, CheckRecord, RunRecord, VerifyRecord } from '../../evidence/record.js';
import { gridOf } from '../grid.js';
import { groupBy, mostUrgentFirst, type Result, type Status, statusOf, unguardedStatus } from '../status.js';
import { type Content, html, type Markup, signed } from './markup.js';

/** The place of each result that the page shows in full. */
export type Anchors = ReadonlyMap<Result, string>;

export function picture(record: RunRecord, shown: RunRecord, anchors: Anchors): Content {
  if (record.kind === 'audit') return flows(record, anchors);
  if (shown.kind === 'check') return channels(shown, anchors);
  return shown.kind === 'verify' && routes(shown, anchors);
}

function cell(result: Result, anchors: Anchors, status: Status = statusOf(result), note = ''): Markup {
  const content = html`${signed(status)}${note && html` <small>${note}</small>`}`;
  const anchor = anchors.get(result);
  if (anchor === undefined) return html`<td><span class="cell ${status.tone}">${content}</span></td>`;
  return html`<td><a class="cell ${status.tone}" href="#${anchor}" title="${result.id}">${content}</a></td>`;
}

function grid(head: readonly string[], bodies: Content): Markup {
  const names = head.map((name) => html`<th scope="col">${name}</th>`);
  return html`<div class="scroll"><table class="grid"><thead><tr>${names}</tr></thead>${bodies}</table></div>`;
}

function channels(record: CheckRecord, anchors: Anchors): Markup {
  const { timings, probes } = gridOf(record);
  const bodies = probes.map(({ probe, rows }) => {
    const lines = rows.map(({ channel, cells }) => {
      const row = cells.map(([worst]) => {
        if (!worst) return html`<td><span class="cell empty">not tried</span></td>`;
        const { run = 0, leaked = 0, inconclusive = 0 } = worst.trials ?? {};
        return cell(worst, anchors, statusOf(worst), run > 1 ? `${leaked}/${run - inconclusive}` : '');
      });
      return html`<tr><th scope="row">${channel}</th>${row}</tr>`;
    });
    const head = html`<tr class="group"><th scope="rowgroup" colspan="${timings.length + 1}">${probe}</th></tr>`;
    return rows.length > 0 && html`<tbody>${head}${lines}</tbody>`;
  });
  return grid(['Channel', ...timings], bodies);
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

function flows({ results }: AuditRecord, anchors: Anchors): Markup {
  const flowOf = ({ providers }: AuditResult): string => providers.join(' → ') || 'none named';
  const groups = groupBy(mostUrgentFirst(results), (result) => `${statusOf(result).word} ${flowOf(result)}`);
  const rows = [...groups.values()].map(
    (group) => html`<tr><th scope="row">${flowOf(group[0])}</th>
      <td class="amount">${count(group.length, 'transcript')}</td>${cell(group[0], anchors)}</tr>`,
  );
  return grid(['Providers, in order of use', 'How many', 'Verdict'], html`<tbody>${rows}</tbody>`);
}
