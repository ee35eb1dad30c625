import type { Targets } from '../../access/audit/storage';
import type { AppError } from '../../platform/errors';
import type { Cells } from './cells/cells';
import type { Fields } from './fields';

/** What is particular to importing one kind of thing, such as scores or stores. */
export interface Importer<Item> {
  fields: Fields;
  /** The date field. The import stops if it has no column while an unused column holds dates. */
  dateField?: string;
  /** Set if a row of totals could never be a valid item. A row that begins with "Total" is then data. */
  keepsTotals?: boolean;
  /** Makes an item of a row and checks it, writing nothing. Throws an AppError for a bad row. */
  read(cells: Cells): Item;
  /** Describes the item's id or key, if it has one. Rows with the same description must be equal. */
  identify(item: Item): string | undefined;
  /** For each item, the error that writing it would meet because of stored data, if any. Writes nothing. */
  findConflicts?(items: Item[]): Promise<(AppError | undefined)[]>;
  /** Sees each valid item once, in the file's order, while the file is checked. Writes nothing. */
  inspect?(items: Item[]): Promise<void>;
  /** Runs once the whole file has been checked, in a dry run too. Returns lines that say what will change. */
  plan?(checked: Tally): Promise<string[]>;
  /** Runs once before the first write. Returns what the audit log files the import under. */
  begin?(): Promise<Targets>;
  /** Adds what depends on the rows before. It sees each item that will be written once, in the file's order. */
  complete?(item: Item): void;
  /** Prepares a batch for `write`, while the one before is written. */
  prepare?(items: Item[]): Promise<void>;
  /** Is safe to repeat, also with a part of the items. Returns how many had been imported before. */
  write(items: Item[]): Promise<number>;
  /** Runs once every row has been written. Returns sentences for the summary. */
  finish?(written: Tally): Promise<string[]>;
  close?(): void;
}

export interface Tally {
  /** Rows that were written, or would be. */
  valid: number;
  /** Valid rows that an earlier run had written. */
  repeated: number;
  invalid: number;
}
