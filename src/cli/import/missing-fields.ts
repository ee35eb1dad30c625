// Tells the user which fields a file does not give, and what to pass for them.
import { CommandError } from '../command-error';
import type { Choices } from './choices';
import { matches, nameOf, wordsOf } from './column-names';
import type { Fields, Has } from './fields';
import { quoted } from './files/rows';

/** Throws unless the file has every field that is required, and every `--map` and `--set` takes effect. */
export function checkComplete(
  fields: Fields,
  choices: Choices,
  columns: readonly string[],
  unused: string[],
  isFound: Has,
): void {
  const has: Has = (field) =>
    isFound(field) || choices.constants.has(field) || Boolean(choices.mapped.get(field));
  const advice = choices
    .mappedColumns()
    .filter(([, column]) => matches(columns, column).length === 0)
    .map(([field, column]) => `--map ${field}: there is no column ${quoted(column)}.`);
  for (const [field, rules] of Object.entries(fields)) {
    const { required, alternatives = [], orElse = '' } = rules;
    const obstacle = choices.isChosen(field) && has(field) && rules.unless?.(has);
    if (obstacle) advice.push(`${field} would not be used: ${obstacle}`);
    const isNeeded =
      typeof required === 'function'
        ? !choices.isChosen(field) && required(has, unused.map(wordsOf))
        : required;
    if (isNeeded && ![field, ...alternatives].some(has))
      advice.push(`No column gives ${field}. Name one with --map ${field}=COLUMN${orElse}.`);
  }
  if (advice.length === 0) return;
  const listed = `The columns are ${columns.filter(Boolean).slice(0, 50).map(quoted).join(', ')}.`;
  throw new CommandError([...advice, listed].join('\n'));
}

/** Says how to use those of the unused columns that were held back because they may be private. */
export function heldBack(fields: Fields, choices: Choices, unused: string[], isFound: Has): string[] {
  return Object.entries(fields).flatMap(([field, { privateNames }]) => {
    const column = unused.find((each) => privateNames?.includes(nameOf(each)));
    if (column === undefined || isFound(field) || choices.isChosen(field)) return [];
    return `${field}: none, since ${quoted(column)} may hold real names. To show them, pass --map ${field}=${quoted(column)}`;
  });
}
