// Compares the names of columns, however they are spelled.
import { words } from 'es-toolkit';
import { splitNote } from './cells/notes';

/** "Store ID", "store_id" and "storeId" are one name. */
export function plain(name: string): string {
  if (/^[a-z\d]*$/i.test(name)) return name.toLowerCase();
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}]/gu, '');
}

export function nameOf(column: string): string {
  return plain(splitNote(column).name);
}

/** "customerId" is "customer id". */
export function wordsOf(column: string): string {
  return words(splitNote(column).name).join(' ').toLowerCase();
}

/** The columns that a `--map` means: by their exact name if there is one, else however it is spelled. */
export function matches(columns: readonly string[], wanted: string): number[] {
  if (wanted === '') return [];
  const where = (test: (column: string) => boolean): number[] =>
    columns.flatMap((column, index) => (test(column) ? [index] : []));
  const exact = where((column) => column === wanted);
  return exact.length > 0
    ? exact
    : where((column) => plain(column) !== '' && plain(column) === plain(wanted));
}
