import { difference, without } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { compoundKey } from '../../platform/collections';
import { CommandError } from '../command-error';
import { splitNote } from './cells/notes';
import { columnsOfTemplate } from './cells/template';
import type { Choices } from './choices';
import { matches, nameOf, plain, wordsOf } from './column-names';
import { METADATA_PREFIX, type Fields, type Has } from './fields';
import { quoted } from './files/rows';

export interface Layout {
  /** For each field that one column gives, the index of that column. */
  indexes: Map<string, number>;
  /** For each field that is joined from columns, its template and the index of each column that the row has. */
  joins: Map<string, { template: string; indexes: Map<string, number> }>;
  /** By field, what the note after its column's name says of the values. */
  notes: Map<string, string>;
  /** The indexes of the columns that have a name and give no field. */
  unused: number[];
}

/** Decides which column is which field. */
export class Columns {
  private readonly layouts = new LRUCache<string, Layout>({ max: 1000 });
  private last?: { columns: readonly string[]; layout: Layout };
  /** Pairs of a field and a column that has stood beside a surer one, and so means something else in this file. */
  private readonly passedOver = new Set<string>();

  constructor(
    private readonly fields: Fields,
    private readonly choices: Choices,
  ) {}

  isPassedOver(field: string, column: string): boolean {
    return this.passedOver.has(compoundKey(field, column));
  }

  /** How many fields these names could provide. */
  recognize(columns: string[]): number {
    const names = columns.map(nameOf);
    const given = this.choices.mappedColumns().filter(([, column]) => matches(columns, column).length > 0);
    const usual = Object.keys(this.fields).flatMap((field) =>
      this.candidates(field, names).flat().slice(0, 1),
    );
    return given.length + new Set(usual).size;
  }

  layoutOf(columns: readonly string[]): Layout {
    if (this.last?.columns === columns) return this.last.layout;
    const key = JSON.stringify(columns);
    let layout = this.layouts.get(key);
    if (!layout) this.layouts.set(key, (layout = this.arrange(columns)));
    this.last = { columns, layout };
    return layout;
  }

  private arrange(columns: readonly string[]): Layout {
    const layout: Layout = { indexes: new Map(), joins: new Map(), notes: new Map(), unused: [] };
    const names = columns.map(nameOf);
    const taken = new Set<number>();
    const only = (field: string, found: number[]): number | undefined => {
      if (found.length > 1) throw ambiguity(field, columns, found);
      return found[0];
    };
    const take = (field: string, found: number[]): void => {
      const index = only(field, found);
      if (index === undefined) return;
      layout.indexes.set(field, index);
      const note = this.noteOf(field, columns[index]!);
      if (note !== undefined) layout.notes.set(field, note);
      if (!this.shares(field)) taken.add(index);
    };

    for (const [field, text] of this.choices.mapped) {
      const indexes = new Map<string, number>();
      for (const column of columnsOfTemplate(text) ?? []) {
        const index = only(field, matches(columns, column));
        if (index !== undefined) indexes.set(column, index);
      }
      if (indexes.size > 0) layout.joins.set(field, { template: text, indexes });
      else take(field, matches(columns, text));
      if (this.fields[field]?.takesParts) indexes.forEach((index) => taken.add(index));
    }
    const used = (): number[] =>
      [layout, ...layout.joins.values()].flatMap(({ indexes }) => [...indexes.values()]);
    const mapped = used();
    for (const [field, { shares, privateNames = [] }] of Object.entries(this.fields)) {
      if (this.choices.isChosen(field)) continue;
      const isFree = (index: number): boolean =>
        (shares || !taken.has(index)) && !this.isPassedOver(field, columns[index]!);
      const [best, ...others] = this.candidates(field, names)
        .map((group) => group.filter(isFree))
        .filter((group) => group.length > 0);
      for (const index of others.flat()) this.passOver(field, columns[index]!);
      take(field, best ?? [...taken].filter((index) => privateNames.includes(names[index]!)).slice(0, 1));
    }

    layout.unused = difference([...columns.keys()], used()).filter((index) => columns[index] !== '');
    for (const [field, index] of layout.indexes) {
      const { vague } = this.fields[field] ?? {};
      if (this.choices.isChosen(field) || !vague?.names.includes(names[index]!)) continue;
      const others = difference([...columns.keys()], [...taken, ...mapped]);
      only(field, [index, ...others.filter((other) => vague.rivals.test(wordsOf(columns[other]!)))]);
    }
    return layout;
  }

  private passOver(field: string, column: string): void {
    this.passedOver.add(compoundKey(field, column));
    // An earlier row's layout may have taken it.
    this.layouts.clear();
  }

  private noteOf(field: string, column: string): string | undefined {
    const rule = this.fields[field]?.note;
    const { note } = splitNote(column);
    if (!rule || !note) return undefined;
    const meaning = rule.follow?.(note);
    if (meaning !== undefined || !rule.refused.test(note)) return meaning;
    throw new CommandError(
      `The note ${quoted(note)} in the column ${quoted(column)} changes what ${field} means, and cannot be applied. ${rule.advice}`,
    );
  }

  private shares(field: string): boolean {
    return field.startsWith(METADATA_PREFIX) || this.fields[field]!.shares === true;
  }

  /** The indexes of the columns that could give it, in groups from the surest on. */
  private candidates(field: string, names: string[]): number[][] {
    const fits = (index: number): boolean => {
      const has: Has = (other) =>
        this.choices.isChosen(other)
          ? this.choices.mapped.get(other) !== ''
          : this.groupsOf(other).some((group) =>
              names.some((name, at) => at !== index && group.includes(name)),
            );
      return !this.fields[field]!.unless?.(has, names[index]);
    };
    return this.groupsOf(field).map((group) =>
      [...names.keys()].filter((index) => group.includes(names[index]!) && fits(index)),
    );
  }

  private groupsOf(field: string): string[][] {
    const own = plain(field);
    return [[own], ...(this.fields[field]!.names ?? []).map((group) => without(group, own))];
  }
}

function ambiguity(field: string, columns: readonly string[], found: number[]): CommandError {
  const names = found.map((index) => quoted(columns[index])).join(' and ');
  return new CommandError(
    `The columns ${names} could each be ${field}. Choose with --map ${field}=COLUMN, or rename one.`,
  );
}
