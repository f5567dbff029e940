/** Okabe and Ito's colour-blind-safe set without its pale yellow, then three of Paul Tol's. Shapes serve in grey. */
export const COLOURS = [
  '#0072B2',
  '#D55E00',
  '#009E73',
  '#CC79A7',
  '#E69F00',
  '#000000',
  '#56B4E9',
  '#882255',
  '#332288',
  '#999933',
];
export const SHAPES = [
  'circle',
  'square',
  'triangle-up',
  'diamond',
  'triangle-down',
  'cross',
  'triangle-right',
  'triangle-left',
  'circle',
  'square',
];

/** Dashes let a line show through another that lies on top of it. */
export const DASHES = [
  [1, 0],
  [7, 2],
  [1, 0],
  [4, 3],
  [9, 2, 2, 2],
  [2, 2],
  [12, 4],
  [4, 3],
  [7, 2],
  [2, 2],
];

/** A Vega expression that gives `usual`, or an exponent for a number that would take too many zeros. */
export const labelOfAnySize = (usual: string, digits = 12): string =>
  `datum.value && (abs(datum.value) < 1e-9 || abs(datum.value) >= 1e21) ? format(datum.value, '.${digits}~e') : ${usual}`;

/** Vega writes 0 with as many decimals as the other ticks need. */
export const USUAL_LABEL = labelOfAnySize("datum.value === 0 && length(datum.label) > 11 ? '0' : datum.label");

export const STYLE = {
  font: 'Helvetica, Arial, sans-serif',
  background: 'white',
  aria: false,
  view: { stroke: null },
  axis: {
    labelFontSize: 12,
    titleFontSize: 13,
    titleFontWeight: 'normal',
    titlePadding: 8,
    titleLimit: 640,
    gridColor: '#e9e9e9',
    labelLimit: 260,
    labelOverlap: 'parity',
    labelFlush: false,
    labelSeparation: 4,
  },
  axisQuantitative: { labelExpr: USUAL_LABEL },
  legend: {
    labelFontSize: 12,
    titleFontSize: 13,
    titleFontWeight: 'normal',
    labelLimit: 260,
    symbolSize: 70,
    symbolOpacity: 1,
  },
  header: { labelFontSize: 12, labelFontWeight: 'bold', labelLimit: 300 },
  title: {
    fontSize: 11,
    fontWeight: 'normal',
    color: '#555',
    orient: 'bottom',
    anchor: 'start',
    offset: 10,
    lineHeight: 15,
    limit: 800,
  },
};
