/**
 * The look of each series in turn. The colours are Okabe and Ito's colour-blind-safe set without its pale yellow, then
 * three of Paul Tol's. Shapes serve in grey, and dashes let a line show through another that lies on top of it.
 */
export const SERIES = [
  { colour: '#0072B2', shape: 'circle', dash: [1, 0] },
  { colour: '#D55E00', shape: 'square', dash: [7, 2] },
  { colour: '#009E73', shape: 'triangle-up', dash: [1, 0] },
  { colour: '#CC79A7', shape: 'diamond', dash: [4, 3] },
  { colour: '#E69F00', shape: 'triangle-down', dash: [9, 2, 2, 2] },
  { colour: '#000000', shape: 'cross', dash: [2, 2] },
  { colour: '#56B4E9', shape: 'triangle-right', dash: [12, 4] },
  { colour: '#882255', shape: 'triangle-left', dash: [4, 3] },
  { colour: '#332288', shape: 'circle', dash: [7, 2] },
  { colour: '#999933', shape: 'square', dash: [2, 2] },
];
export const COLOURS = SERIES.map(({ colour }) => colour);
export const SHAPES = SERIES.map(({ shape }) => shape);

/** A Vega expression that gives `usual`, or an exponent for a number that would take too many zeros. */
export const labelOfAnySize = (usual: string, digits = 12): string =>
  `datum.value && (abs(datum.value) < 1e-9 || abs(datum.value) >= 1e21) ? format(datum.value, '.${digits}~e') : ${usual}`;

/** Vega writes 0 with as many decimals as the other ticks need. */
export const USUAL_LABEL = labelOfAnySize("datum.value === 0 && length(datum.label) > 11 ? '0' : datum.label");

/** The text of axes and legends. */
const GUIDE_TEXT = { labelFontSize: 12, labelLimit: 260, titleFontSize: 13, titleFontWeight: 'normal' };

export const STYLE = {
  font: 'Helvetica, Arial, sans-serif',
  background: 'white',
  aria: false,
  view: { stroke: null },
  axis: {
    ...GUIDE_TEXT,
    titlePadding: 8,
    titleLimit: 640,
    gridColor: '#e9e9e9',
    labelOverlap: 'parity',
    labelFlush: false,
    labelSeparation: 4,
  },
  axisQuantitative: { labelExpr: USUAL_LABEL },
  legend: { ...GUIDE_TEXT, symbolSize: 70, symbolOpacity: 1 },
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
