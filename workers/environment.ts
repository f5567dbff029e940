/** The values of environment variables, as they may turn up in a message. */

const SECRET_NAME = /TOKEN|SECRET|PASSW|CREDENTIAL|APIKEY|(^|_)(KEY|PASS|AUTH)(_|$)/i;
/** Shorter values, small numbers and switches turn up by chance. */
const TELLS_NOTHING = /^(.{0,4}|[\d.]{0,7}|false|croupier)$/is;
/** A path of these characters is recognised without knowing the environment. */
const PLAIN_PATH = /^\/[\w./:-]*$/;
const SHORTEST_SECRET = 4;

export interface EnvironmentValue {
  /** The variable that holds it. */
  readonly name: string;
  readonly value: string;
  /** Whether the variable's name says that it is a secret, or the value is the password of a URL. */
  readonly secret: boolean;
}

/** A message may quote one line of a value, or the password of a URL alone, so those count as values too. */
export function environmentValues(): EnvironmentValue[] {
  return Object.entries(process.env).flatMap(([name, whole = '']) => {
    const password = /:\/\/[^/:]*:(.+)@/.exec(whole)?.[1];
    const lines = whole.split('\n').map((line) => line.trim());
    return [...lines, ...(password ? [password] : [])]
      .map((value) => ({ name, value, secret: value === password || SECRET_NAME.test(name) }))
      .filter(({ value, secret }) =>
        secret
          ? value.length >= SHORTEST_SECRET && !/^(true|false)$/i.test(value)
          : !TELLS_NOTHING.test(value) && !PLAIN_PATH.test(value),
      );
  });
}

/** A worker's environment is unknown to the coordinator, so its longer secrets are taken out where a failure arises. */
const SHORTEST_REPLACED = 8;
let secrets: EnvironmentValue[] | undefined;

/** With `$NAME` in the place of each secret. */
export function withoutSecretValues(text: string): string {
  secrets ??= environmentValues()
    .filter(({ value, secret }) => secret && value.length >= SHORTEST_REPLACED && !/^(\/|[a-z]+$)/.test(value))
    .sort((a, b) => b.value.length - a.value.length);
  return secrets.reduce((rest, { name, value }) => rest.replaceAll(value, () => `$${name}`), text);
}
