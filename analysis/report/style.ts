export const STYLE = `
body { font: 16px/1.5 system-ui, Helvetica, Arial, sans-serif; color: #1a1a1a; background: white;
  max-width: 66rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; overflow-wrap: break-word; }
h1 { margin: 0; }
h2 { margin: 2.5rem 0 0.5rem; border-bottom: 1px solid #ddd; }
h3 { margin: 2rem 0 0; }
h4 { margin: 1.5rem 0 0; }
p, li { max-width: 54rem; }
a { color: #00588a; }
nav { display: flex; flex-wrap: wrap; gap: 0.25rem 1rem; font-size: 0.9rem; overflow-wrap: anywhere; }
:focus-visible { outline: 2px solid #00588a; outline-offset: 2px; }
.quiet { color: #555; margin: 0.25rem 0; }
.notes { background: #fff8e6; border-left: 4px solid #e69f00; padding: 0.5rem 1rem 0.5rem 2rem; }
.notes li { white-space: pre-wrap; }
.alert { max-width: none; background: #fdeee4; border-left: 4px solid #d55e00; padding: 0.75rem 1rem; font-weight: 600; }
.findings { border-left: 4px solid #0072b2; padding-left: 1rem; margin: 1rem 0; }
details { margin: 0.4rem 0; }
summary { cursor: pointer; }
/* A shadow shows at each edge that has more behind it. The white covers scroll with the content, and hide it at the ends. */
.scroll { overflow-x: auto; margin: 0.5rem 0; background:
  linear-gradient(white, white) left / 1rem 100% no-repeat local,
  linear-gradient(white, white) right / 1rem 100% no-repeat local,
  linear-gradient(to right, #0003, #0000) left / 0.75rem 100% no-repeat,
  linear-gradient(to left, #0003, #0000) right / 0.75rem 100% no-repeat; }
figure.scroll { margin: 1rem 0; }
figure svg { display: block; max-width: 100%; min-width: var(--min-width); height: auto; }
figure svg > rect { fill: none; }
table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.5rem; text-align: left; border-bottom: 1px solid #e6e6e6; }
td { white-space: nowrap; }
th.prose, td.prose { white-space: normal; overflow-wrap: anywhere; min-width: 12rem; }
th { border-bottom-color: #888; vertical-align: bottom; }
table.wide { font-size: 0.78rem; }
.wide th, .wide td { padding-inline: 0.3rem; }
.numeric { text-align: right; }
/* The whole row, since its status may be scrolled out of view. */
tr:has(.flagged) { color: #9a4300; }
.flagged { font-weight: 600; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.25rem 1.25rem; font-size: 0.9rem; }
dt { color: #555; }
dd { margin: 0; overflow-wrap: anywhere; }
@media screen and (max-width: 40rem) {
  dl { display: block; }
  dd { margin-bottom: 0.5rem; }
  table { font-size: 0.8rem; }
  th, td { padding-inline: 0.3rem; }
  figure.scroll { margin-inline: -1rem; }
  figure:focus-visible { outline-offset: -2px; }
  .notes { padding: 0.5rem 0.5rem 0.5rem 1.5rem; font-size: 0.9rem; }
}
@page { margin: 15mm; }
@media print {
  html { font-size: 10pt; }
  body { font-size: 1rem; padding: 0; }
  nav { display: none; }
  h2, h3, h4, h2 + p, h3 + p, .short > summary { break-after: avoid; }
  figure, tr { break-inside: avoid; }
  .scroll { overflow: visible; background: none; }
  figure svg { min-width: 0; max-height: 220mm; }
  td { white-space: normal; }
  th.prose, td.prose { min-width: 5rem; }
  summary { list-style: none; }
  .short > summary, .long[open] > summary { font-weight: 600; }
  .short::details-content { content-visibility: visible; }
  .long:not([open]) summary::after { content: ": not printed unless opened"; }
}
`;
