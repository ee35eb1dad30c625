import type { Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { CommandError } from '../../command-error';
import { plain } from '../column-names';
import { MAX_RECORD_LENGTH } from './rows';

// Every line comes out as a record, so that counting them gives line numbers.
export const PARSING: Options = {
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
  max_record_size: MAX_RECORD_LENGTH,
};

export interface Header {
  delimiter: string;
  linesAbove: number;
  columns: string[];
}

/** Picks the header line and the separator that give the most known names, and then the most cells. */
export function findHeader(
  path: string,
  top: string[],
  delimiters: string[],
  recognize: (names: string[]) => number,
): Header {
  const candidates = top.flatMap((_, linesAbove) =>
    delimiters.flatMap((delimiter) => {
      // A quoted name may go on over a few lines.
      const columns = firstRecord(top.slice(linesAbove, linesAbove + 5).join('\n'), delimiter);
      return columns.length > 0 ? [{ delimiter, linesAbove, columns, known: recognize(columns) }] : [];
    }),
  );
  const [best] = candidates.toSorted((a, b) => b.known - a.known || b.columns.length - a.columns.length);
  if (!best) throw new CommandError(`${path} is empty.`);

  // What is above the header is dropped as a title, so it must not be a table of its own.
  const names = new HeaderNames(best.columns);
  const earlier = candidates.find(
    ({ linesAbove, columns, known }) =>
      known > 0 &&
      (names.recurIn(columns) ||
        (columns.length === 1 && names.includes(columns[0]!) && known >= best.known) ||
        (known > 1 && !columns.some((cell) => /^\d/.test(cell)))) &&
      top.slice(linesAbove + 1, best.linesAbove).some((line) => plain(line) !== ''),
  );
  if (earlier) throw secondHeader(path, best.linesAbove + 1, earlier);
  return best;
}

export function secondHeader(path: string, line: number, first: Header): CommandError {
  return new CommandError(
    `${path}, line ${line}: a second header, with other columns than the one in line ${first.linesAbove + 1}. Put each table in a file of its own.`,
  );
}

/** Recognizes a repeated header, however its names are spelled. */
export class HeaderNames {
  private readonly names: string[];
  private readonly distinct: Set<string>;

  constructor(columns: readonly string[]) {
    this.names = columns.map(plain);
    this.distinct = new Set(this.names.filter(Boolean));
  }

  /** A first test, cheap enough to run on one cell of every row. */
  includes(cell: string): boolean {
    return this.names.includes(plain(cell));
  }

  equal(cells: readonly string[]): boolean {
    return cells.length === this.names.length && cells.every((cell, at) => plain(cell) === this.names[at]);
  }

  /** One name alone may be data, unless the header has no other. */
  recurIn(cells: readonly string[]): boolean {
    const shared = new Set(cells.map(plain).filter((name) => this.distinct.has(name)));
    return shared.size > 1 || (shared.size === 1 && this.distinct.size === 1);
  }
}

function firstRecord(text: string, delimiter: string): string[] {
  try {
    return withoutEmptyEnd(parse(text, { ...PARSING, delimiter, to: 1 })[0] ?? []);
  } catch {
    // Not CSV with this separator, so not the header.
    return [];
  }
}

export function withoutEmptyEnd(cells: string[]): string[] {
  return cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1);
}
