/** The parts of the command line that are the password of a Redis URL, with the marks around them. */
const SECRETS = process.argv
  .filter((word) => /(rediss?|unix):\//i.test(word))
  .flatMap((word) => [/\/[^/:]*(:.+@)/.exec(word)?.[1], /password=[^&]+/i.exec(word)?.[0]])
  .filter((secret) => secret !== undefined);

/** A URL in the wrong place, or after a mistyped option, is quoted back in the error. */
export function withoutSecrets(message: string): string {
  // As a path, the URL has had its doubled slashes merged.
  const spellings = SECRETS.flatMap((secret) => [secret, secret.replace(/\/+/g, '/')]);
  return spellings.reduce(
    (text, secret) => text.replaceAll(secret, secret.endsWith('@') ? ':***@' : 'password=***'),
    message,
  );
}
