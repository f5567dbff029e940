/** Pages and the formats of `compare` and `history` are made to be shared, so they say nothing of the machine. */

/** Takes out of a sentence all that is known to be private. */
export type Screen = (text: string) => string;

const NAME = /[^\s/\\'"`<>|,;:()[\]{}]+/.source;
/** A folder's name may have a few spaces, though not after what looks like a file's name. */
const FOLDER = `${NAME}(?:(?<!\\.\\w{1,5})(?: ${NAME}){1,3})?[/\\\\]+`;
/** After a word or a bracket, a slash is that of a unit, a fraction or a relative path. */
const BOUNDARY = /(?<![\p{L}\p{N}_./\\)\]}<%*…~$:-])/u.source;
/** A path may also follow an option such as -I, the colon of a list, a terminal's colour code or a variable's name. */
const PREFIX = /(?<=(?:^|\s)-\w|:(?!\/\/)|\[[\d;]{1,20}m|\$\w{1,99})/.source;
const ROOT = `(?:file:/|(?:${BOUNDARY}|${PREFIX})(?:~?/|[A-Za-z]:\\\\))[/\\\\]*`;
/** A lone name must be no unit, such as /s, and no number, such as /24. */
const PATH = new RegExp(`${ROOT}(?:(?:${FOLDER})+(?:${NAME})?|(?<!\\$\\w{1,99}/)(?=\\p{L}{3})${NAME})`, 'gu');
/** Between quotes, a path may hold any character. */
const QUOTED_PATH = /(?<=(['"`]))\/(?:(?!\1)[^\n/]){1,255}\/(?:(?!\1).){0,4096}(?=\1)/g;
const URL_TAIL = /(?<=\w:\/\/)[^\s'"`<>]*[^\s'"`<>.,;:)]/g;

const lastName = (path: string): string => path.split(/[/\\]/).findLast(Boolean) ?? '';

/** A file's name says what went wrong. A folder's may name a user or a project. */
const shownPath = (path: string): string => {
  const [, name = '', punctuation] = /^(.*?)([.!?]*)$/s.exec(lastName(path)) ?? [];
  return `…/${/.\.\w+$/.test(name) && !/[/\\]$/.test(path) ? name : '…'}${punctuation}`;
};

/** A message without the folders of its absolute paths, and with nothing but the scheme of its URLs. */
export const withoutPlaces: Screen = (text) =>
  text.replace(QUOTED_PATH, shownPath).replace(PATH, shownPath).replace(URL_TAIL, '…');

/** A parameter's value, which must stay recognisable: a path keeps its last name, and a URL all but its credentials and query. */
export function valueWithoutPlaces(value: string): string {
  if (!/[/\\]/.test(value)) return value;
  // A value that is one path may hold any character.
  if (/^(file:\/\/|~)?\/[^\n/]+\//.test(value) && !/\s\/|[,;:]/.test(value.slice(5))) return `…/${lastName(value)}`;
  const byLastName = (path: string): string => `…/${lastName(path)}`;
  return value
    .replace(QUOTED_PATH, byLastName)
    .replace(PATH, byLastName)
    .replace(URL_TAIL, (tail) => tail.replace(/^.*@/, '…@').replace(/\?.*/, '?…'));
}

/**
 * A failure's message without the program's log, which follows its first line. If a source location follows instead,
 * that is kept. Older runs quote the log within the first line.
 */
export function withoutLog(message: string): string {
  const [first, ...rest] = message.split('\n');
  const place = rest.length === 1 && /^at (?:.*\/)?([^/]+:\d+)$/.exec(rest[0])?.[1];
  return first.replace(/ \(its last output: .*/s, '') + (place ? `\nat ${place}` : '');
}

/** A short value counts only as a whole word. */
const MIN_LENGTH_INSIDE_A_WORD = 10;
/** A long one counts from this much of it on, since a message may have been cut short. */
const PREFIX_LENGTH = 32;

function hide(text: string, [value, standIn]: readonly [string, string]): string {
  const prefix = value.slice(0, PREFIX_LENGTH);
  let [shown, end] = ['', 0];
  for (let at = text.indexOf(prefix); at >= 0; at = text.indexOf(prefix, end)) {
    shown += text.slice(end, at);
    for (end = at; end - at < value.length && text[end] === value[end - at]; ) end++;
    const inWord = /\w/.test(text.charAt(at - 1) + text.charAt(end));
    shown += inWord && value.length < MIN_LENGTH_INSIDE_A_WORD ? value : standIn;
  }
  return shown + text.slice(end);
}

/** `hidden` maps each private value to what is shown in its place. */
export function screenFor(hidden: ReadonlyMap<string, string>): Screen {
  // A known folder may have characters that PATH would stop at. A plain one is put in its place, so the whole path goes.
  const longestFirst = [...hidden]
    .map(([value, standIn]) => [value, value.startsWith('/') ? '/known/folder' : standIn] as const)
    .sort(([a], [b]) => b.length - a.length);
  return (text) => withoutPlaces(longestFirst.reduce(hide, text));
}
