import type { InputFile } from '../kernel/index.ts';
import { fitDailyCurve } from './daily-curve.ts';
import { hidingAddresses } from './hiding-addresses.ts';
import { meanOf } from './series.ts';
import { SLOTS_PER_DAY } from './units.ts';

/** Measured demand, in place of the cosine. */
export interface Profile {
  /** A value per slot, with mean 1. */
  readonly shape: readonly number[];
  /** Of the fitted cosine, counted from the first row. */
  readonly peakHour: number;
}

async function profileOf(input: InputFile, params: { readonly profileColumn: unknown }): Promise<Profile> {
  const column = String(params.profileColumn);
  const values: number[] = [];
  await input.table({ columns: [column], mostRows: 732 * SLOTS_PER_DAY }, (row) => {
    const value = row.number(column);
    if (value < 0 || value > 1e30) row.refuse(`${column} is ${value}, but it must be from 0 to 1e30.`);
    values.push(value);
  });
  if (values.length === 0 || values.length % SLOTS_PER_DAY !== 0) {
    input.refuse(
      `the profile has ${values.length} rows. Give whole days of five-minute rows, ${SLOTS_PER_DAY} for each day.`,
    );
  }
  const mean = meanOf(values);
  if (mean === 0) input.refuse(`${column} is 0 in every row. Choose a column with traffic, by profileColumn.`);
  return { shape: values.map((value) => value / mean), peakHour: fitDailyCurve(values).peakHour };
}

export const readProfile = hidingAddresses(profileOf);
