export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** JSON with sorted keys: equal data gives equal text. */
export function canonicalJson(data: unknown): string {
  if (Array.isArray(data)) return `[${data.map(canonicalJson).join()}]`;
  if (!isRecord(data)) return JSON.stringify(data) ?? 'null';
  const names = Object.keys(data).filter((name) => data[name] !== undefined);
  return `{${names.sort().map((name) => `${JSON.stringify(name)}:${canonicalJson(data[name])}`)}}`;
}

/** Names the first thing in `data` that JSON would silently change, such as Infinity or a Map. */
export function notPlain(data: unknown): string | undefined {
  if (data === null || ['string', 'boolean', 'undefined'].includes(typeof data)) return undefined;
  if (typeof data === 'number') return Number.isFinite(data) ? undefined : String(data);
  if (!Array.isArray(data) && !isRecord(data)) return `a ${(data as object).constructor?.name ?? typeof data}`;
  for (const part of Array.isArray(data) ? data : Object.values(data)) {
    const culprit = notPlain(part);
    if (culprit !== undefined) return culprit;
  }
  return undefined;
}

/** A value as an error message quotes it. */
export function quoted(value: unknown): string {
  if (value === null || value === undefined) return 'empty';
  const text = typeof value === 'number' ? String(value) : JSON.stringify(value);
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}
