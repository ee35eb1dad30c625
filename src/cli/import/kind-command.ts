import { basename } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { recordImport } from '../../access/audit/audit';
import type { Services } from '../../app/services';
import type { Settings } from '../../app/settings';
import { CommandError } from '../command-error';
import { withServices } from '../deployment';
import { counted } from '../progress';
import { DATE_ORDERS } from './cells/dates';
import { givenTwice } from './choices';
import { FORMATS } from './files/open-source';
import type { Importer } from './importer';
import { runImport, type ImportOptions, type ImportResult } from './run-import';

type Flags = Omit<ImportOptions, 'decimalMark'> & { decimal?: 'point' | 'comma' };

/** The subcommand that imports one kind, with the options that all kinds share. `fields` is for its help. */
export function kindCommand<Item, Own>(
  noun: string,
  fields: string,
  makeImporter: (
    services: Services,
    options: Own,
    file: string,
    settings: Settings,
  ) => Importer<Item> | Promise<Importer<Item>>,
): Command {
  return new Command(noun)
    .description(`load ${noun} from CSV, JSON Lines${noun === 'stores' ? ', GeoJSON' : ''} or a JSON array`)
    .argument('<file>')
    .addOption(
      pairs(
        '--map <field=column>',
        'take a field from this column, or join several as in "{Street}, {City}"; with none, leave it out',
      ),
    )
    .addOption(pairs('--set <field=value>', 'give a field this value in every row'))
    .option('--dry-run', 'check the file and write nothing')
    .option('--keep-totals', 'take a row that begins with a word such as Total for data')
    .option('--skip-invalid', 'import the good rows, and report the others')
    .addOption(
      new Option('--format <format>', 'by default, what the extension says, or else csv').choices(FORMATS),
    )
    .option('--encoding <name>', 'such as windows-1252, utf-16le or gb18030', parseEncoding, 'utf-8')
    .option(
      '--delimiter <character>',
      'by default, the one of , ; | and tab that the header uses',
      parseDelimiter,
    )
    .addOption(new Option('--decimal <mark>', 'where 1,234 is ambiguous').choices(['point', 'comma']))
    .addOption(new Option('--date-order <order>', 'where 01/02/2026 is ambiguous').choices(DATE_ORDERS))
    .addOption(
      new Option('--empty <text>', 'treat this, such as NA, as an empty cell (repeatable)')
        .argParser((text, earlier: string[]) => [...earlier, text])
        .default([], 'none'),
    )
    .addHelpText('after', `\nFields, which are also found under their usual other names:\n  ${fields}`)
    .action((file: string, flags: Flags & Own) =>
      withServices(async (services, settings) => {
        const decimalMark = flags.decimal && ({ point: '.', comma: ',' } as const)[flags.decimal];
        const importer = await makeImporter(services, flags, file, settings);
        const result = await runImport(file, importer, { ...flags, decimalMark }, (rows, targets) =>
          recordImport(services.platform.database, { kind: noun, file: basename(file), rows }, targets),
        );
        process.stdout.write(`${summary(noun, result, flags)}\n`);
      }),
    );
}

function summary(
  noun: string,
  { valid, repeated, invalid, remarks }: ImportResult,
  { dryRun }: Flags,
): string {
  const skipped =
    invalid > 0 ? [`${dryRun ? 'Would skip' : 'Skipped'} ${counted(invalid, 'invalid rows')}.`] : [];
  if (dryRun) return [`Checked ${counted(valid, noun)}.`, ...skipped, 'Nothing was written.'].join(' ');
  return [`Imported ${counted(valid - repeated, noun)}.`, ...skipped, ...remarks].join(' ');
}

function pairs(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`)
    .argParser((text, earlier: Record<string, string>) => {
      const at = text.indexOf('=');
      if (at < 1)
        throw new InvalidArgumentError('It needs a field and an equals sign first, as in userId=player.');
      if (Object.hasOwn(earlier, text.slice(0, at)))
        throw new CommandError(givenTwice(flags.split(' ')[0]!, text.slice(0, at)));
      return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
    })
    .default({}, 'none');
}

function parseEncoding(name: string): string {
  try {
    return new TextDecoder(name).encoding;
  } catch {
    throw new InvalidArgumentError(
      'It is no known encoding. Try windows-1252, utf-16le, gb18030 or shift_jis.',
    );
  }
}

function parseDelimiter(text: string): string {
  if (text === 'tab' || text === '\\t') return '\t';
  if (!/^[^"\r\n]$/u.test(text)) throw new InvalidArgumentError('It must be one character, or the word tab.');
  return text;
}
