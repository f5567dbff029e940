const MAX_LISTED = 6;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function listed(names: readonly (string | number)[]): string {
  const more = names.length - MAX_LISTED;
  return names.slice(0, MAX_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export const stagesNamed = (ids: readonly (string | number)[]): string =>
  `${ids.length === 1 ? 'stage' : 'stages'} ${listed(ids)}`;
