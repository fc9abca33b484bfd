// The page's policy forbids `style` attributes, so whatever varies is a class or an attribute of an SVG shape.
export const STYLE = `
:root { --ink: #1c2430; --soft: #5b6675; --rule: #d9dee5; --wash: #f4f6f8;
  --good: #1f7a4d; --calm: #2b6cb0; --warn: #a15c00; --bad: #c22a22; }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1.5rem 4rem; max-width: 76rem; color: var(--ink); background: #fff;
  font: 14px/1.45 system-ui, "Liberation Sans", sans-serif; font-variant-numeric: tabular-nums;
  overflow-wrap: anywhere; print-color-adjust: exact; }
h1 { margin: 0 0 .25rem; font-size: 1.7rem; }
h2 { margin: 2.25rem 0 .75rem; padding-bottom: .3rem; border-bottom: 2px solid var(--ink); font-size: 1.2rem; }
h3 { margin: 1.5rem 0 .25rem; font-size: 1rem; }
h2, h3 { break-after: avoid; }
p { margin: .3rem 0; }
a { color: inherit; text-decoration-color: #9aa4b1; }
.soft { color: var(--soft); }
.warning { margin: .75rem 0; padding: .5rem .75rem; border-left: 4px solid var(--warn); background: #fff6e5; }
.claimed { padding: 0 .3em; border: 1px solid; border-radius: 3px; color: var(--warn); font-size: .8em; white-space: nowrap; }
.Failed, .Overdue { color: var(--bad); }
.Aborted, .Unknown, .exception { color: var(--warn); }
b.NotDue, b.NoDeadline, b.Due, b.Succeeded { font-weight: normal; }

.share { display: flex; flex-wrap: wrap; gap: .25rem 1.5rem; align-items: center; }
.share > strong { font-size: 3.2rem; line-height: 1; }
.share > div { flex: 1 1 20rem; }
.bar { display: block; width: 100%; height: 14px; margin: .4rem 0; }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.1rem; margin: .3rem 0; color: var(--soft); }
.legend svg { width: 20px; height: 16px; margin-right: .2rem; vertical-align: -3px; }
rect.NotDue { fill: var(--good); } rect.Due { fill: #8fc9a8; } rect.Unknown { fill: #e0a33c; } rect.Overdue { fill: var(--bad); }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19rem, 100%), 1fr)); gap: 0 2.5rem; }

table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .3rem .75rem .3rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
td { white-space: pre-line; }
th { color: var(--soft); font-size: .8rem; font-weight: 600; }
tr, summary { break-inside: avoid; }
.counts th:first-child { width: 30%; }
.kernels th:first-child { width: 80%; }
.counts :is(th, td):not(:first-child), .kernels :is(th, td):not(:first-child) { padding: .3rem 0; text-align: right; }
.late th:nth-child(1), .doubts th:nth-child(1), .nodes th:nth-child(1) { width: 20%; }
.late th:nth-child(2), .doubts th:nth-child(2) { width: 11%; }
.late th:nth-child(3), .late th:nth-child(4) { width: 14%; }
.late th:nth-child(5) { width: 10%; }
.nodes th:nth-child(3) { width: 26%; }
.nodes th:nth-child(4) { width: 18%; }
.exceptions th:nth-child(1), .records th:nth-child(1) { width: 16%; }
.exceptions th:nth-child(2) { width: 20%; }
.exceptions th:nth-child(3), .records th:nth-child(2) { width: 15%; }
summary { cursor: pointer; }
.more > summary { padding: .3rem 0; color: var(--calm); }

.axis, .node > summary { display: grid; grid-template-columns: 21% 1fr 19%; gap: 0 1rem; align-items: center; }
.timelines > header { position: sticky; top: 0; z-index: 1; background: #fff; }
.axis { border-bottom: 1px solid var(--ink); }
.axis svg, .node svg { width: 100%; height: 26px; overflow: visible; }
.axis svg { grid-column: 2; }
.axis text { fill: var(--soft); font-size: 11px; text-anchor: middle; }
.axis line { stroke: var(--ink); }
.node { border-bottom: 1px solid var(--rule); scroll-margin-top: 2rem; }
.node:target > summary, .node > summary:hover { background: var(--wash); }
.node svg { background: linear-gradient(var(--wash), var(--wash)) 0 50% / 100% 14px no-repeat; }
.node .name { padding-left: 1.1rem; text-indent: -1.1rem; font-weight: 600; }
.node .name::before { display: inline-block; width: 1.1rem; text-indent: 0; color: var(--soft); content: "▸"; }
.node[open] .name::before { content: "▾"; }
.node .sum { font-size: .8rem; }
.sum b { white-space: nowrap; }
.node > div { margin: 0 0 .75rem 1.1rem; padding: .2rem .75rem; background: var(--wash); font-size: .8rem; }
.node > div tr:last-child td { border: 0; }
.many { content-visibility: auto; contain-intrinsic-size: auto 2700px; }

.mark { y: 8px; width: 10px; height: 10px; fill: var(--calm); stroke: #fff; stroke-width: .5px;
  transform: translateX(-5px); transform-box: fill-box; transform-origin: center; }
.mark.Reboot { rx: 5px; }
.mark.Apply { y: 10px; width: 6px; height: 6px; rx: 3px; transform: translateX(-3px); }
.mark.Fence { y: 4px; width: 4px; height: 18px; transform: translateX(-2px); }
.mark.UnorderedBoot { transform: translateX(-5px) rotate(45deg) scale(.85); }
.mark.Failed { fill: var(--bad); }
.mark.Aborted { fill: #e0a33c; }
line.wait { stroke: #aab3bf; stroke-width: 2px; }
line.past { stroke: var(--bad); stroke-width: 2px; }
line.work { stroke: var(--calm); stroke-width: 6px; opacity: .45; }
.legend .mark, .legend line { translate: 0 -5px; }

@page { margin: 14mm; }
@media print {
  html { font-size: 12px; }
  body { padding: 0; max-width: none; font-size: 10px; }
  .axis text { font-size: 8px; }
  .timelines { display: table; width: 100%; table-layout: fixed; }
  .timelines > header { display: table-header-group; position: static; break-inside: avoid; }
  .node > summary, .node > div > p { break-after: avoid; }
  .many { content-visibility: visible; }
  @supports selector(::details-content) {
    .more > summary { display: none; }
    .more::details-content, .short .node::details-content { content-visibility: visible; }
  }
  a { text-decoration: none; }
}
@media screen and (max-width: 48rem) { body { min-width: 48rem; } }
`;
