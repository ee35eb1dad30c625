import { isPlainObject } from 'es-toolkit';
import type { Calendar } from '../../../platform/calendar';
import { checkId, type JsonObject } from '../../../platform/checks';
import { DAY } from '../../../platform/clock';
import { badInput, type AppError } from '../../../platform/errors';
import { dateOf } from '../../../stores/hours';
import type { Layout } from '../columns';
import { METADATA_PREFIX } from '../fields';
import type { Convention } from './convention';
import { parseDay, parseInstant, type DateOrder } from './dates';
import { parseDegrees, parseDuration, parseNumber, type DecimalMark } from './numbers';
import { quoted } from '../files/rows';
import { columnsOfTemplate, fillTemplate } from './template';

/** How one file spells its values. */
export interface Spelling {
  decimalMark: Convention<DecimalMark>;
  usualDecimalMark?: DecimalMark;
  dateOrder: Convention<DateOrder>;
  /** What stands for no value, besides an empty cell. */
  empty: ReadonlySet<string>;
}

const YES = /^(true|yes|y|t|1|x|on|wahr|ja|vrai|oui|verdadero|s[ií]|是)$/i;
const NO = /^(false|no|n|f|0|off|falsch|nein|faux|non|falso|否)$/i;

/** One row's values by field. Each method returns undefined for no value, and throws for a bad one. */
export class Cells {
  /** What the user should know of this row, though it is valid. Equal texts are printed once. */
  readonly remarks: string[] = [];

  constructor(
    private readonly values: readonly unknown[],
    private readonly layout: Layout,
    private readonly constants: ReadonlyMap<string, string>,
    private readonly spelling: Spelling,
  ) {}

  /** Whether the row has this field at all, even if it is empty. */
  has(field: string): boolean {
    return this.layout.indexes.has(field) || this.layout.joins.has(field) || this.constants.has(field);
  }

  /** Null for JSON's null, which clears a field where an empty cell leaves it. Otherwise the value. */
  orNull<T>(field: string, value: T): T | null {
    return this.cellOf(field) === null ? null : value;
  }

  /** What the note after the column's name says of its values. */
  note(field: string): string | undefined {
    return this.layout.notes.get(field);
  }

  raw(field: string): unknown {
    return this.unlessEmpty(this.constants.get(field) ?? this.cellOf(field));
  }

  /** The values of the columns that give no field. */
  unused(): unknown[] {
    return this.layout.unused.map((index) => this.unlessEmpty(this.values[index]));
  }

  text(field: string): string | undefined {
    return asText(field, this.raw(field));
  }

  /** Text that a cell may have wrapped over several lines, or spaced with tabs. */
  line(field: string, joint = ' '): string | undefined {
    return this.text(field)
      ?.replaceAll(/\t+/g, ' ')
      .split('\n')
      .map((part, _, parts) => (parts.length > 1 ? part.trim() : part))
      .filter(Boolean)
      .join(joint);
  }

  id(field: string): string | undefined {
    for (const part of this.everyPart(field)) asId(field, part);
    return asId(field, this.raw(field));
  }

  requiredId(field: string): string {
    const id = required(field, this.id(field));
    checkId(field, id);
    return id;
  }

  number(field: string, { isWhole }: { isWhole: boolean }): number | undefined {
    const { decimalMark, usualDecimalMark } = this.spelling;
    // Some spreadsheets put decimal commas in quotes between commas, so "1,250" is 1250 only if it must be whole.
    return this.numeric(field, 'a number', (text) =>
      parseNumber(text, decimalMark, isWhole || !text.includes(',') ? usualDecimalMark : undefined),
    );
  }

  /** A number, or a time such as 2:09:37 in seconds. */
  numberOrDuration(field: string, options: { isWhole: boolean }): number | undefined {
    this.everyPart(field);
    const value = this.raw(field);
    const seconds = typeof value === 'string' ? parseDuration(value) : undefined;
    if (seconds === undefined) return this.number(field, options);
    this.remarks.push(`${field}: a time is read as h:mm:ss or m:ss, and stored in seconds.`);
    return seconds;
  }

  /** A number below a thousand, in which a comma or a point can only be the decimal mark. */
  smallNumber(field: string): number | undefined {
    return this.numeric(field, 'a number', (text) => parseNumber(text));
  }

  degrees(field: string, hemispheres: 'NS' | 'EW'): number | undefined {
    const degrees = this.numeric(field, 'a number of degrees', (text) => parseDegrees(text, hemispheres));
    const side = this.note(field);
    // A hemisphere in the value overrides the one in its column's name.
    if (!side || !degrees || /^[NSEW]|[NSEW]$/i.test(this.text(field)!.trim())) return degrees;
    if (degrees < 0)
      throw this.invalid(field, `is negative in a column of °${side}; remove the sign or the note`);
    return -degrees;
  }

  flag(field: string): boolean | undefined {
    return this.parsed(field, 'true or false', (text) =>
      YES.test(text) ? true : NO.test(text) ? false : undefined,
    );
  }

  /** `timeField` may hold the time of day, where a file has that in a column of its own. */
  instant(field: string, timeField: string, calendar: Calendar, dayStartsAt: number): number | undefined {
    const time = this.text(timeField);
    const what = `a date such as 2026-03-31 or 2026-03-31 19:05${time ? ` (with ${quoted(time)} as its time; if that is none, pass --map ${timeField}=)` : ''}`;
    return this.parsed(field, what, (text) => {
      if (/^\d{5}([.,]\d+)?$/.test(text)) {
        throw this.invalid(
          field,
          "looks like a spreadsheet's day number; format the column as a date and save it again",
        );
      }
      return parseInstant(time ? `${text} ${time}` : text, this.spelling.dateOrder, calendar, dayStartsAt);
    });
  }

  /** As YYYY-MM-DD. */
  dates(field: string): string[] | undefined {
    // A comma that is followed by a year alone belongs to a date, as in "May 1, 2026".
    return this.list(field, /[;|\n]|,(?!\s*\d{4}\s*(?:[,;|]|$))/)?.map((item) => {
      const day = parseDay(item, this.spelling.dateOrder);
      if (day === undefined) throw badInput(field, `${quoted(item)} is not a date such as 2026-03-31.`);
      return dateOf(day / DAY);
    });
  }

  /** A JSON array, or items between separators. */
  list(field: string, separator = /[,;|\n]/): string[] | undefined {
    const template = this.layout.joins.get(field)?.template;
    if (template !== undefined) {
      const items = template.split(';').map((part) => this.fill(field, part.trim()));
      return items.some(Boolean) ? items.filter(Boolean) : undefined;
    }
    const value = this.structured(field);
    if (value === undefined) return undefined;
    if (!Array.isArray(value))
      return this.text(field)!
        .split(separator)
        .map((item) => item.trim().replaceAll(/\t+/g, ' '))
        .filter(Boolean);
    if (value.every((item) => typeof item === 'string' || typeof item === 'number')) return value.map(String);
    throw this.invalid(field, 'is not a list of texts');
  }

  object(field: string): JsonObject | undefined {
    const value = this.structured(field);
    if (value === undefined || isPlainObject(value)) return value;
    throw this.invalid(field, 'is not a JSON object');
  }

  /** The field `metadata`, with each `metadata.KEY` that was mapped or set. */
  metadata(): JsonObject | undefined {
    const [whole, keys] = [this.object('metadata'), this.metadataKeys()];
    return keys ? withKeys(whole, keys) : whole;
  }

  /** Each `metadata.KEY` that has a value, or JSON's null. */
  metadataKeys(): JsonObject | undefined {
    const { indexes, joins } = this.layout;
    let keys: JsonObject | undefined;
    for (const field of [...indexes.keys(), ...joins.keys(), ...this.constants.keys()]) {
      if (!field.startsWith(METADATA_PREFIX)) continue;
      const value = this.orNull(field, this.raw(field));
      if (value !== undefined) keys = { ...keys, [field.slice(METADATA_PREFIX.length)]: value };
    }
    return keys;
  }

  /** The value, parsed if it is JSON in a cell. */
  structured(field: string): unknown {
    const value = this.raw(field);
    if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
    try {
      return JSON.parse(value);
    } catch {
      throw this.invalid(field, 'is not valid JSON');
    }
  }

  invalid(field: string, cause: string): AppError {
    return badInput(field, `${quoted(this.raw(field))} ${cause}.`);
  }

  private cellOf(field: string): unknown {
    const index = this.layout.indexes.get(field);
    if (index !== undefined) return this.values[index];
    const template = this.layout.joins.get(field)?.template;
    return template && this.fill(field, template);
  }

  /** The cells that the field is joined from, if it is. Without one of them, an id or a number would be another. */
  private everyPart(field: string): unknown[] {
    const template = this.layout.joins.get(field)?.template;
    if (template === undefined) return [];
    return columnsOfTemplate(template)!.map((column) =>
      required(`${field} (${quoted(column)})`, this.partOf(field, column)),
    );
  }

  private fill(field: string, template: string): string {
    return fillTemplate(template, (column) => asText(field, this.partOf(field, column)));
  }

  private partOf(field: string, column: string): unknown {
    return this.unlessEmpty(this.values[this.layout.joins.get(field)!.indexes.get(column) ?? -1]);
  }

  private unlessEmpty(value: unknown): unknown {
    const isEmpty = typeof value === 'string' && (value === '' || this.spelling.empty.has(value));
    return isEmpty || value === null ? undefined : value;
  }

  private numeric(
    field: string,
    what: string,
    parse: (text: string) => number | undefined,
  ): number | undefined {
    const value = this.raw(field);
    if (value !== undefined) this.everyPart(field);
    return typeof value === 'number'
      ? value
      : this.parsed(field, what, (text) => (text.length > 100 ? undefined : parse(text)));
  }

  private parsed<T>(field: string, what: string, parse: (text: string) => T | undefined): T | undefined {
    const text = this.text(field)?.trim();
    if (!text) return undefined;
    const value = parse(text);
    if (value === undefined) throw this.invalid(field, `is not ${what}`);
    return value;
  }
}

function asText(field: string, value: unknown): string | undefined {
  if (value === undefined || typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw badInput(field, `${quoted(value)} is not text.`);
}

/** A rounded id would silently merge several users or stores. */
function asId(field: string, value: unknown): string | undefined {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw badInput(field, `${value} has lost digits as a JSON number; write it in quotes.`);
  if (typeof value === 'string' && /^\d[.,]\d+E\+\d\d$/i.test(value)) {
    const cause = 'was rounded by a spreadsheet; format the column as text and save it again.';
    throw badInput(field, `${quoted(value)} ${cause}`);
  }
  return asText(field, value);
}

/** Sets the keys, and removes those that are null. */
export function withKeys(metadata: JsonObject | null | undefined, keys: JsonObject): JsonObject | undefined {
  const entries = Object.entries({ ...metadata, ...keys }).filter(([key]) => keys[key] !== null);
  return metadata || entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function required<T>(field: string, value: T | undefined): T {
  if (value === undefined) throw badInput(field, 'has no value.');
  return value;
}
