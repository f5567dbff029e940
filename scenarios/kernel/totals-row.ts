/** Whether a row with this name would be a spreadsheet's row of totals. */
export const isTotalsLabel = (name: string): boolean => /^(grand )?(totals?|sum):?$/i.test(name);
