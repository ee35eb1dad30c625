import { createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import { isSystemError } from '../command-error';
import { count, counted, Progress } from '../progress';
import { guardFormula } from '../spreadsheet';

export interface Table<Row> {
  columns: (keyof Row & string)[];
  pages: AsyncIterable<Row[]>;
  /** Cells that CSV gives as people write them, rather than as JSON. */
  inCsv?(row: Row): Partial<Record<keyof Row, unknown>>;
}

export interface OutputOptions {
  output?: string;
  format?: 'csv' | 'jsonl';
  bom?: boolean;
}

/** Streams a table to a file or to standard output. */
export async function writeTable<Row>(
  table: Table<Row>,
  { output, format, bom }: OutputOptions,
): Promise<void> {
  const asJson = format ? format === 'jsonl' : /^\.(jsonl|ndjson)$/i.test(extname(output ?? ''));
  const progress = new Progress();
  let rows = 0;

  async function* text(): AsyncGenerator<string> {
    if (!asJson) yield stringify([table.columns], { bom });
    for await (const page of table.pages) {
      yield asJson ? page.map((row) => `${JSON.stringify(row)}\n`).join('') : toCsv(table, page);
      rows += page.length;
      if (output) progress.show(`Written ${count(rows)} rows`);
    }
  }

  if (output === undefined) {
    // A reader such as `head` may stop early.
    await pipeline(text, process.stdout, { end: false }).catch((error: unknown) => {
      if (!isSystemError(error, 'EPIPE')) throw error;
    });
  } else {
    await replaceFile(output, text);
    progress.note(`Wrote ${counted(rows, 'rows')} to ${output}.`);
  }
}

function toCsv<Row>(table: Table<Row>, page: Row[]): string {
  const records = page.map((row) => {
    const cells = { ...row, ...table.inCsv?.(row) };
    return table.columns.map((column) => cells[column]);
  });
  // Quotes keep the spaces at a cell's edge, and keep a cell whole in a spreadsheet that splits at semicolons.
  return stringify(records, {
    quoted_match: /^\s|\s$|[;\t\r]/,
    cast: { string: guardFormula, object: (value) => guardFormula(JSON.stringify(value)), boolean: String },
  });
}

/** An export that fails half-way leaves the file as it was. */
async function replaceFile(path: string, text: () => AsyncIterable<string>): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return pipeline(text, createWriteStream(path));

  const target = existing ? await realpath(path) : path;
  const draft = `${target}.${process.pid}.part`;
  try {
    await pipeline(text, createWriteStream(draft, { mode: existing?.mode }));
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}
