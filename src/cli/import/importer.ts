import type { AppError } from '../../platform/errors';
import type { Cells } from './cells';
import type { Fields } from './columns';

/** What is particular to importing scores, stores or users. */
export interface Importer<Item> {
  fields: Fields;
  /** A field that a file of dated rows must not leave out unnoticed. */
  dateField?: string;
  /** No row of totals could pass for an item, so one that begins with "Total" is data. */
  keepsTotals?: boolean;
  /** Makes an item of a row and checks it, writing nothing. Throws an AppError for a bad row. */
  read(cells: Cells): Item;
  /** Words for what identifies the item, if anything does. Rows that agree in this must agree in all. */
  identify(item: Item): string | undefined;
  /** For each item, why what is stored already would refuse it. Writes nothing. */
  foresee?(items: Item[]): Promise<(AppError | undefined)[]>;
  /** Adds what depends on the rows before. It sees each item that will be written once, in the file's order. */
  complete?(item: Item): void;
  /** Readies a batch for `write`, while the one before is written. */
  prepare?(items: Item[]): Promise<void>;
  /** Writes all or none, harmlessly if repeated. Returns how many had been imported before. */
  write(items: Item[]): Promise<number>;
  close?(): void;
}
