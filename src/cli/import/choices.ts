import { CommandError } from '../command-error';
import { columnsOfTemplate } from './cells/template';
import { plain } from './column-names';
import { METADATA_PREFIX, type Fields } from './fields';
import { quoted } from './files/rows';

/** `--map` and `--set`, by field. An empty column name leaves the field out. */
export interface ChoiceOptions {
  map: Record<string, string>;
  set: Record<string, string>;
}

/** What `--map` and `--set` say, under each field's own name. */
export class Choices {
  readonly constants: Map<string, string>;
  readonly mapped: Map<string, string>;

  constructor(
    private readonly fields: Fields,
    { map, set }: ChoiceOptions,
  ) {
    this.mapped = this.byField('--map', map);
    this.constants = this.byField('--set', set);
    const both = [...this.constants.keys()].find((field) => this.mapped.has(field));
    if (both) throw new CommandError(`${both} is given by both --map and --set.`);
  }

  /** Whether `--map` or `--set` has said what this field is, or that it is left out. */
  isChosen(field: string): boolean {
    return this.mapped.has(field) || this.constants.has(field);
  }

  mappedColumns(): (readonly [field: string, column: string])[] {
    return [...this.mapped]
      .filter(([, text]) => text !== '')
      .flatMap(([field, text]) =>
        (columnsOfTemplate(text) ?? [text]).map((column) => [field, column] as const),
      );
  }

  private byField(option: string, given: Record<string, string>): Map<string, string> {
    const known = Object.keys(this.fields);
    const chosen = new Map<string, string>();
    for (const [name, value] of Object.entries(given)) {
      const field = name.startsWith(METADATA_PREFIX)
        ? name
        : (known.find((candidate) => plain(candidate) === plain(name)) ??
          known.find((candidate) => this.fields[candidate]!.names?.[0]?.includes(plain(name))));
      if (!field) {
        throw new CommandError(
          `${option} takes FIELD=…, and ${quoted(name)} is no field. The fields are ${known.join(', ')} and metadata.KEY.`,
        );
      }
      if (chosen.has(field)) throw new CommandError(givenTwice(option, field));
      chosen.set(field, value);
    }
    return chosen;
  }
}

export function givenTwice(option: string, field: string): string {
  return `${option} gives ${field} twice. To join columns, write --map "address={Street}, {City}", or for a list --map "segments={Country};{Club}".`;
}
