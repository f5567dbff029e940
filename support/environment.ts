/** Environment variables that must stay private, and the forms in which their values may turn up in a message. */

/** The variables that hold a password or the secret. No model sees them. */
export const SECRET_VARIABLE = 'CROUPIER_SECRET';
export const REDIS_VARIABLE = 'CROUPIER_REDIS_URL';

export const WITHOUT_CREDENTIALS = { [SECRET_VARIABLE]: undefined, [REDIS_VARIABLE]: undefined };

const SECRET_NAME = /TOKEN|SECRET|PASSW|CREDENTIAL|APIKEY|(^|_)(KEY|PASS|AUTH)(_|$)/i;
/** Shorter values, small numbers and switches turn up by chance. */
const COMMONPLACE = /^(.{0,4}|[\d.]{0,7}|false|croupier)$/is;
/** A path of these characters is recognised without knowing the environment. */
const PLAIN_PATH = /^\/[\w./:-]*$/;
const MIN_SECRET_LENGTH = 4;

export interface EnvironmentValue {
  /** The variable that holds it. */
  readonly name: string;
  readonly value: string;
  /** Whether the variable's name says that it is a secret, or the value is the password of a URL. */
  readonly secret: boolean;
}

function isDistinctive(value: string, secret: boolean): boolean {
  if (secret) return value.length >= MIN_SECRET_LENGTH && !/^(true|false)$/i.test(value);
  return !COMMONPLACE.test(value) && !PLAIN_PATH.test(value);
}

/** A message may quote one line of a value, or the password of a URL alone, and may escape either. Those count too. */
export function environmentValues(): EnvironmentValue[] {
  return Object.entries(process.env).flatMap(([name, whole = '']) => {
    const password = /:\/\/[^/:]*:(.+)@/.exec(whole)?.[1];
    const lines = whole.split('\n').map((line) => line.trim());
    return [...lines, ...(password ? [password] : [])].flatMap((line) => {
      const secret = line === password || SECRET_NAME.test(name);
      const spellings = new Set([line, JSON.stringify(line).slice(1, -1), encodeURIComponent(line)]);
      return isDistinctive(line, secret) ? [...spellings].map((value) => ({ name, value, secret })) : [];
    });
  });
}
