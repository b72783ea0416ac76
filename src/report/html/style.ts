import { html, type Markup } from './markup.js';

/** A tone's class sets `--ink` and `--wash`, and the parts inside it draw with those. */
export const STYLE: Markup = html`<style>
:root {
  color-scheme: light; --page: #fff; --panel: #f5f6f8; --line: #d9dde3; --text: #1b2028; --muted: #566070;
  --link: #1552b0; --bad: #b3231c; --bad-wash: #fdeceb; --solid: #bf2a22; --unsure: #7a4f00; --unsure-wash: #fdf1d0;
  --good: #17653a; --good-wash: #e5f4ea; --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark; --page: #12151a; --panel: #1b2028; --line: #333b47; --text: #e6e9ee; --muted: #a0aab8;
    --link: #8ab8ff; --bad: #ff9a91; --bad-wash: #361a19; --solid: #b9332b; --unsure: #f0c460; --unsure-wash: #342a10;
    --good: #7ad49d; --good-wash: #142c1f;
  }
}
.bad { --ink: var(--bad); --wash: var(--bad-wash) }
.unsure { --ink: var(--unsure); --wash: var(--unsure-wash) }
.good { --ink: var(--good); --wash: var(--good-wash) }
.neutral { --ink: var(--muted); --wash: var(--panel) }

* { box-sizing: border-box }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 16px/1.45 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Liberation Sans", Arial, sans-serif;
}
main { max-width: 72rem; margin: 0 auto; padding: 1.5rem 2rem 4rem }
h2 { margin: 2.2rem 0 .5rem; font-size: 1.2rem }
h3 { margin: 0 0 .4rem; font-size: .9rem }
p { margin: .5rem 0 }
a { color: var(--link) }
code, pre { font-family: var(--mono); font-size: .85em }
:focus-visible { outline: 3px solid var(--link); outline-offset: 1px }
.muted, dt, figcaption, .score, .masthead { color: var(--muted) }
.muted { font-size: .9rem }
.counts, .metrics, .links, .controls { margin: 0; padding: 0; list-style: none }
.badge {
  display: inline-block; padding: .05rem .55rem; border-radius: 1rem; white-space: nowrap;
  background: var(--wash); color: var(--ink); font-size: .85rem; font-weight: 600;
}

.masthead, .headline { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 1rem }
.masthead { margin: 0 0 .8rem }
.masthead b { margin-right: .4rem; color: var(--text) }
.verdict { padding: 1.1rem 1.5rem; border-left: 6px solid var(--ink); border-radius: 6px; background: var(--wash) }
h1 { margin: 0; color: var(--ink); font-size: 2.2rem; line-height: 1.2; text-transform: capitalize }
.headline .badge { border: 2px solid; font-size: 1.05rem }
.reason { font-size: 1.05rem }
.counts { display: flex; flex-wrap: wrap; gap: 0 1.4rem }
.counts b { color: var(--ink); font-size: 1.15rem }
dl { display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; margin: .7rem 0 0; font-size: .85rem }
.verdict dl { padding-top: .7rem; border-top: 1px solid color-mix(in srgb, var(--ink) 25%, transparent) }
dt { font-size: .8rem }
dd { margin: 0 }
.metrics { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: .7rem; margin-top: .7rem }
.metrics li { padding: .7rem .9rem; border: 1px solid var(--line); border-radius: 6px }
.metrics p { margin: .3rem 0 0; font-size: .85rem }
.score { font-size: .8rem; white-space: nowrap }

table { width: 100%; border-collapse: collapse }
th { text-align: left }
thead th { color: var(--muted); font-size: .8rem; font-weight: 600; overflow-wrap: normal }
.plain { margin: .6rem 0; font-size: .9rem }
.plain :is(th, td) { padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--line); vertical-align: top }
.plain td { min-width: 4.5rem }
#not-tested th { width: 50% }
.scroll { overflow-x: auto; padding: 2px }
.grid :is(th, td) { padding: 2px }
.grid thead th + th { width: 22%; text-align: center }
.grid tbody th { min-width: 6rem; padding-right: .8rem; font-size: .9rem; font-weight: 400 }
.grid tbody th small { margin-left: .4rem; color: var(--muted) }
.grid tbody tr:hover th[scope=row] { background: var(--panel) }
/* A table's cells pass their height on only if it has one. */
.matrix { width: auto; height: 1px }
.matrix thead th + th { width: 13rem; min-width: 5.5rem }
.matrix thead th:first-child { width: 10rem }
.matrix .cell { display: flex; flex-wrap: wrap; place-content: center; gap: 0 .3em; height: 100% }
.matrix .cell small { width: 100% }
#picture > .scroll .matrix tbody th { font-weight: 700 }
h3.detail { margin-top: 1rem; color: var(--muted); font-size: .8rem }
.surface { border-top: 1px solid var(--line) }
.surface > summary { padding: .25rem 0 }
.cell {
  display: block; padding: .18rem .4rem; border: 1px solid transparent; border-radius: 4px; overflow-wrap: normal;
  background: var(--wash); color: var(--ink); font-size: .85rem; font-weight: 600; text-align: center;
  text-decoration: none;
}
a.cell:hover { text-decoration: underline }
.cell.bad { background: var(--solid); color: #fff }
.cell.control { border-color: var(--line); background: none; color: var(--ink); font-weight: 400 }
.cell.empty { color: var(--muted); font-size: .75rem; font-weight: 400 }
.cell small { font-weight: 400 }
.amount { font-size: .9rem; text-align: center }

.finding { display: flex; align-items: baseline; gap: .2rem 1rem; padding: .7rem 0; border-top: 1px solid var(--line) }
.finding p { margin: 0 0 .2rem }
.links { display: flex; flex-wrap: wrap; gap: .1rem 1rem; font-size: .85rem }
.result { margin-top: -1px; border: 1px solid var(--line) }
summary { padding: .4rem .8rem; font-size: .9rem; cursor: pointer }
.result > summary:hover, .result[open] > summary { background: var(--panel) }
summary .badge { margin: 0 .4rem 0 .2rem }
.why { margin-left: .4rem }
.result:not([open]) .why { color: var(--muted) }
.body { padding: .3rem 1rem .8rem; scroll-margin-top: 8rem; outline: none }
ul.body { margin: 0; padding-left: 2rem; font-size: .85rem }
.result:has(:target) { outline: 2px solid var(--link); outline-offset: -1px }
.fix { padding: .5rem .8rem; font-size: .9rem; border-left: 3px solid var(--ink); background: var(--wash) }
.controls { font-size: .85rem }
.controls b { color: var(--ink) }
.run { margin-top: 1rem; padding-top: .6rem; border-top: 1px solid var(--line); font-size: 1rem }
.sides { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr); gap: 1rem; margin-top: .9rem }
figure { margin: 0 0 .6rem }
figcaption { font-size: .8rem; font-weight: 600 }
figure summary { padding: .15rem 0; color: var(--link); font-size: .8rem }
pre {
  margin: 0; padding: .5rem .7rem; border: 1px solid var(--line); background: var(--panel);
  font-size: .78rem; white-space: pre-wrap; overflow: hidden; unicode-bidi: isolate;
}
pre.input { border-bottom: 0; background: none }
pre i { color: var(--muted) }
mark { padding: 0 1px; outline: 1px solid #8a6d00; background: #ffe066; color: #000; font-weight: 700 }
#risk ul { padding-left: 1.2rem; font-size: .9rem }
#risk li { margin: .3rem 0 }
.back { font-size: .85rem }

@media screen and (max-width: 42rem) {
  main { padding: 1rem .8rem 3rem }
  .verdict { padding: .9rem 1rem }
  .sides { grid-auto-flow: row }
  .finding { flex-direction: column; align-items: flex-start }
  .cell { padding: .45rem .25rem; font-size: .75rem }
  .grid tbody th { min-width: 5rem; padding-right: .3rem; font-size: .8rem }
  .grid tbody th small { display: block; margin: 0 }
  .plain :is(th, td) { padding-right: .5rem }
}
@page { margin: 15mm; @bottom-right { content: counter(page) " / " counter(pages); font: 9px sans-serif } }
@media print {
  :root { font-size: 12px; print-color-adjust: exact; -webkit-print-color-adjust: exact }
  body { font-size: .95rem }
  main { max-width: none; padding: 0 }
  a { color: inherit; text-decoration: none }
  .screen, .back, figure details:not([open]) { display: none }
  summary { list-style: none }
  .surface::details-content, .result:is(.bad, .unsure)::details-content { content-visibility: visible }
  tr, figure, .result, .finding, .metrics li { break-inside: avoid }
  h2, h3, .surface > summary, .result:is(.bad, .unsure) > summary { break-after: avoid }
}
</style>`;
