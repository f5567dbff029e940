/**
 * An address or a prefix, or what a quotation that is cut short leaves of one. A time of day does not match, and
 * neither does `file.db:3: `.
 */
const ADDRESS =
  /\d{1,3}(\.\d{1,3}){2,3}|(?<![\w:])(?!\d\d?:\d\d:\d\d(?![\w:])|[\da-f]*(:\d+){1,2}: )[\da-f]{0,4}(:[\da-f]{0,4}){2,}/gi;

/**
 * Flow records may be given in place of another file. That file's reader would refuse them and quote a client's
 * address.
 */
export function hidingAddresses<Arguments extends unknown[], Data>(
  read: (...given: Arguments) => Promise<Data>,
): (...given: Arguments) => Promise<Data> {
  return (...given) =>
    read(...given).catch((error: Error) => {
      error.message = error.message.replace(ADDRESS, '[address]');
      throw error;
    });
}
