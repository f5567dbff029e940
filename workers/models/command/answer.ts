/** Python writes these bare, although JSON has no such numbers. Text in quotes is matched only to be skipped. */
const NOT_JSON = /"(?:[^"\\]|\\.)*"|-?Infinity|NaN/g;
const MARK = '\u0000';

/** A line's object, if it is JSON and holds one of the metrics. Any other line belongs to the command's log. */
export function answerIn(line: string, metrics: readonly string[]): Record<string, unknown> | undefined {
  if (!line.trimStart().startsWith('{')) return undefined;
  try {
    const json = line.replace(NOT_JSON, (token) => (token.startsWith('"') ? token : JSON.stringify(MARK + token)));
    const object = JSON.parse(json, (_, value) =>
      typeof value === 'string' && value.startsWith(MARK) ? Number(value.slice(1)) : value,
    );
    return metrics.some((name) => Object.hasOwn(object, name)) ? object : undefined;
  } catch {
    return undefined;
  }
}
