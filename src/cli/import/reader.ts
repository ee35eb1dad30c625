import { getOrAdd } from '../../platform/collections';
import { AppError } from '../../platform/errors';
import { CommandError } from '../command-error';
import { Cells, type Spelling } from './cells/cells';
import { Choices, type ChoiceOptions } from './choices';
import { Columns } from './columns';
import { AmbiguityError, Convention } from './cells/convention';
import { DateColumns } from './cells/date-columns';
import type { DateOrder } from './cells/dates';
import type { Importer } from './importer';
import { checkComplete, heldBack } from './missing-fields';
import type { DecimalMark } from './cells/numbers';
import { openSource, type SourceOptions } from './files/open-source';
import { quoted, type Row, type Source } from './files/rows';

export interface ReadOptions extends SourceOptions, ChoiceOptions {
  decimalMark?: DecimalMark;
  dateOrder?: DateOrder;
  empty: string[];
}

export interface ValidRow<Item> {
  where: string;
  item: Item;
  remarks: string[];
  problem?: undefined;
}

/** The item that a row gives, or the reason why the row is invalid. */
export type Outcome<Item> = ValidRow<Item> | { where: string; problem: string };

const MAX_NAMES = 1000;

/** Turns a file into checked items. */
export class Reader<Item> {
  private readonly spelling: Spelling;
  private surveyed = false;
  /** The date field, if any row has it. A row without it is then invalid, rather than dated today. */
  private neededDate?: string;

  private constructor(
    private readonly path: string,
    private readonly source: Source,
    private readonly choices: Choices,
    private readonly columns: Columns,
    private readonly importer: Importer<Item>,
    options: ReadOptions,
  ) {
    this.spelling = {
      decimalMark: new Convention(options.decimalMark),
      usualDecimalMark: source.usualDecimalMark,
      dateOrder: new Convention(options.dateOrder),
      empty: new Set(options.empty),
    };
  }

  static async open<Item>(
    path: string,
    importer: Importer<Item>,
    options: ReadOptions,
  ): Promise<Reader<Item>> {
    const choices = new Choices(importer.fields, options);
    const columns = new Columns(importer.fields, choices);
    const keepTotals = options.keepTotals || importer.keepsTotals;
    const source = await openSource(path, { ...options, keepTotals }, (names) => columns.recognize(names));
    return new Reader(path, source, choices, columns, importer, options);
  }

  /** Says where each field comes from, in any row. Throws if the file lacks one that is needed. */
  async describe(): Promise<string[]> {
    const { choices, columns, importer, source } = this;
    const { fields, dateField } = importer;
    const origins = new Map<string, Set<string>>();
    const templates = new Map<string, string>();
    const names = new Set<string>();
    const used = new Set<string>();
    const dateColumns = new DateColumns();
    const isFound = (field: string): boolean => origins.has(field) || templates.has(field);
    const lacksDate = (): boolean =>
      dateField !== undefined && !isFound(dateField) && !choices.isChosen(dateField);
    let unreadable: Row | undefined;
    for await (const row of source.rows()) {
      if (row.problem) unreadable ??= row;
      const { indexes, joins, unused } = columns.layoutOf(row.columns);
      for (const [field, index] of indexes)
        getOrAdd(origins, field, () => new Set()).add(row.columns[index]!);
      for (const [field, { template }] of joins) templates.set(field, template);
      row.columns.forEach((column, index) => {
        if (!unused.includes(index)) used.add(column);
        if (names.size < MAX_NAMES || used.has(column)) names.add(column);
      });
      const needsMore = lacksDate() && dateColumns.add(row, (column) => !used.has(column));
      // In JSON, any object may bring another column.
      if (source.isTable && !needsMore) break;
    }
    if (names.size === 0) {
      throw new CommandError(
        unreadable
          ? `${this.path}, ${unreadable.where}: ${unreadable.problem}`
          : `${this.path} has no rows of data.`,
      );
    }
    const unused = [...names].filter((column) => !used.has(column));
    checkComplete(fields, choices, [...names], unused, isFound);

    const dated = lacksDate() ? dateColumns.first() : undefined;
    if (dated !== undefined) {
      throw new CommandError(
        `The column ${quoted(dated)} holds dates. Pass --map ${dateField}=${quoted(dated)} to use them, or --map ${dateField}= to date every row now.`,
      );
    }
    if (dateField && isFound(dateField)) this.neededDate = dateField;

    return [
      ...[...origins].map(([field, found]) => {
        const kept = [...found].filter((column) => !columns.isPassedOver(field, column));
        return `${field}: the column ${kept.map(quoted).join(' or ')}`;
      }),
      ...[...templates].map(([field, template]) => `${field}: joined as ${quoted(template)}`),
      ...[...choices.constants].map(([field, value]) => `${field}: always ${quoted(value)}`),
      ...heldBack(fields, choices, unused, isFound),
      ...(unused.length > 0 ? [`not used: ${unused.map(quoted).join(', ')}`] : []),
    ];
  }

  /** Every row, from the start. An ambiguous value ends it, since skipping the row would not help. */
  async *outcomes(): AsyncGenerator<Outcome<Item>> {
    for await (const row of this.source.rows()) {
      let outcome = this.attempt(row);
      if (outcome instanceof AmbiguityError && !this.surveyed) {
        await this.survey();
        outcome = this.attempt(row);
      }
      if (outcome instanceof AmbiguityError)
        throw new CommandError(`${this.path}, ${row.where}: ${outcome.message}`);
      yield outcome;
    }
  }

  /** Reads the whole file once more, to see whether its other values settle an ambiguous one. */
  private async survey(): Promise<void> {
    this.surveyed = true;
    const { decimalMark, dateOrder } = this.spelling;
    await decimalMark.survey(() =>
      dateOrder.survey(async () => {
        for await (const row of this.source.rows()) this.attempt(row);
      }),
    );
  }

  private attempt({ where, columns, values, problem }: Row): Outcome<Item> | AmbiguityError {
    if (problem) return { where, problem };
    const cells = new Cells(values, this.columns.layoutOf(columns), this.choices.constants, this.spelling);
    if (this.neededDate && !cells.has(this.neededDate)) {
      return { where, problem: `${this.neededDate}: has no value, though other rows have one.` };
    }
    try {
      return { where, item: this.importer.read(cells), remarks: cells.remarks };
    } catch (error) {
      if (error instanceof AmbiguityError) return error;
      if (error instanceof AppError) return { where, problem: error.message };
      throw error;
    }
  }
}
