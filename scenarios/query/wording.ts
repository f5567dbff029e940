import { significant } from '../kernel/index.ts';

/** Whole numbers from 100 up, with their digits grouped, and otherwise three significant digits. */
export function formatNumber(value: number): string {
  if (value < 100 || value >= 1e15) return String(significant(value, 3));
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ',');
}

export const formatCount = (count: number, noun: string): string =>
  `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
