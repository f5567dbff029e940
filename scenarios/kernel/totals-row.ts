/**
 * Whether a row with this name would be a spreadsheet's row of totals, which a reader must not take for data.
 *
 * @example isTotalsLabel('Grand total') // true
 */
export const isTotalsLabel = (name: string): boolean => /^(grand )?(totals?|sum):?$/i.test(name);
