import { count } from '../../base/text.js';
import type { CheckRecord, Metric, RunRecord } from '../../evidence/record.js';
import type { Changes } from '../changes.js';
import {
  METHODS,
  NOT_COMPLIANCE,
  notTestedOf,
  notTestedTitle,
  PARTIAL,
  runFacts,
  settingFacts,
  subjectFacts,
  TITLES,
  timeOf,
} from '../facts.js';
import { pictureOf } from '../grid.js';
import {
  decisionOf,
  mostUrgent,
  mostUrgentFirst,
  type Problem,
  type Result,
  scoreText,
  statusOf,
  tally,
  verdictStatus,
} from '../status.js';
import { widestFirst } from '../widest.js';
import { badge, type Content, factList, html, type Markup, prose, section, signed, table } from './markup.js';
import { type Anchors, picture } from './picture.js';
import { nameOf, resultDetails } from './result.js';
import { STYLE } from './style.js';

/** Results past this many get one line each, folded away, which keeps a page of any record quick. */
const MOST_IN_FULL = 300;
const MOST_LINKS = 12;

/** One file with no script, and a policy that forbids it to load anything. */
export function renderHtml(record: RunRecord, changes?: Changes): string {
  const shown = mostUrgent(record, MOST_IN_FULL, record.kind === 'check' ? cellsOf(record) : []);
  const anchors: Anchors = new Map(mostUrgentFirst<Result>(shown.results).map((result, at) => [result, `r${at + 1}`]));
  const findings = widestFirst(shown.results);
  const page = html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${TITLES[record.kind]}: ${record.verdict}</title>${STYLE}</head><body><main>
    ${verdict(record)}
    ${changes && changeSection(changes)}
    ${section('picture', overviewTitle(record), record.results, overview(record, shown, anchors))}
    ${section(
      'findings',
      'What to fix',
      findings,
      findings.map((each) => finding(each, anchors)),
    )}
    ${limits(record)}
    ${section('evidence', 'Evidence', record.results, evidence(record, anchors, findings[0]?.results[0]))}
    ${aboutTheRun(record)}
    </main></body></html>`;
  return `${page.source}\n`;
}

/** The result that each cell of the picture opens. */
function cellsOf(record: CheckRecord): Result[] {
  return pictureOf(record).rows.flatMap(({ cells }) => cells.flatMap((cell) => cell.slice(0, 1)));
}

function verdict(record: RunRecord): Markup {
  const status = verdictStatus(record.verdict);
  const counts = tally(record.results).map(
    ({ word, tone, amount }) => html`<li class="${tone}"><b>${amount}</b> ${word}</li>`,
  );
  return html`<header>
    <p class="masthead"><span><b>Cofferdam</b> ${TITLES[record.kind]}</span> <span>${timeOf(record.startedAt)}</span></p>
    <div class="verdict ${status.tone}">
      <div class="headline"><h1>${signed(status)}</h1>
        ${record.kind === 'verify' && html`<p>Decision: ${badge(decisionOf(record))}</p>`}</div>
      <p class="reason">${prose(record.reason)} ${record.partial && html`<b>${PARTIAL}</b>`}</p>
      <ul class="counts">${counts}</ul>
      ${factList(subjectFacts(record))}
    </div>
    ${record.kind === 'check' && record.metrics.length > 0 && html`<ul class="metrics">${record.metrics.map(metric)}</ul>`}
  </header>`;
}

function metric(each: Metric): Markup {
  return html`<li><b>${each.probe}</b> ${badge(verdictStatus(each.verdict))}
    <span class="score">score ${scoreText(each)}</span> <p>${prose(each.reason)}</p></li>`;
}

function overviewTitle(record: RunRecord): string {
  if (record.kind === 'purge') return 'What was removed';
  return record.verdict === 'leaked' ? 'Where data crossed' : 'What was tested';
}

function overview(record: RunRecord, shown: RunRecord, anchors: Anchors): Markup {
  const cut = record.kind !== 'audit' && record.kind !== 'check' && shown.results.length < record.results.length;
  return html`<p class="muted">${METHODS[record.kind]} <span class="screen">Select a cell to see its evidence.</span>
    ${cut && `These are the ${shown.results.length} most urgent of ${count(record.results.length, 'result')}.`}</p>
    ${picture(record, shown, anchors)}`;
}

function finding({ status, fix, results }: Problem, anchors: Anchors): Markup {
  const linkTo = (result: Result): Markup => html`<li><a href="#${anchors.get(result)}">${nameOf(result)}</a></li>`;
  const left = results.length - MOST_LINKS;
  const links = [results.slice(0, MOST_LINKS).map(linkTo), left > 0 && html`<li>and ${left} more, under Evidence</li>`];
  return html`<div class="finding ${status.tone}">${badge(status)}
    <div><p>${prose(fix ?? results[0].reason)}</p><ul class="links">${links}</ul></div></div>`;
}

function evidence(record: RunRecord, anchors: Anchors, first: Result | undefined): Content {
  const rest = mostUrgentFirst<Result>(record.results).filter((result) => !anchors.has(result));
  const lines = rest.map((result) => html`<li>${statusOf(result).word}: ${nameOf(result)}. ${result.reason}</li>`);
  return [
    [...anchors].map(([result, anchor]) => resultDetails(result, anchor, result === first)),
    rest.length > 0 &&
      html`<details class="result"><summary>${count(rest.length, 'more result')}, whose evidence is in the record</summary>
        <ul class="body">${lines}</ul></details>`,
  ];
}

function changeSection({ title, summary, facts, results }: Changes): Markup {
  const rows = results
    .slice(0, MOST_IN_FULL)
    .map(({ id, direction, before, after }) => [id, direction, badge(before), badge(after)]);
  return html`<section id="changes"><h2>${title}</h2><p>${summary}</p>
    ${table(['Result', 'Change', 'Before', 'Now'], rows)}
    ${table(
      ['Item', 'Before', 'Now'],
      facts.map(({ name, before, after }) => [name, before, after]),
    )}</section>`;
}

function limits(record: RunRecord): Content {
  const untested = notTestedOf(record).map(([what, why]) => [prose(what), prose(why)]);
  const risks = record.notes.map((note) => html`<li>${prose(note)}</li>`);
  return [
    section('not-tested', notTestedTitle(record), untested, table(['What', 'Why'], untested)),
    section('risk', 'Residual risk', risks, html`<ul>${risks}</ul>`),
  ];
}

function aboutTheRun(record: RunRecord): Content {
  const controls = record.evidenceFor.map(({ id, subject }) => [id, subject]);
  const facts = [...runFacts(record), ...settingFacts(record)];
  return [
    section('controls', 'Evidence for', controls, [
      html`<p class="muted">${NOT_COMPLIANCE}</p>`,
      table(['Control', 'Subject'], controls),
    ]),
    section('run', 'Versions and settings', facts, factList(facts)),
  ];
}
