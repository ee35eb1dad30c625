// A spreadsheet runs a cell that begins with one of these, and shows it as text after an apostrophe.
// Text that has such apostrophes already gets one more, so that taking one off always gives it back.
const FORMULA = String.raw`['"\s]*[=+\-@＝＋－＠]`;
const CONTROL = String.raw`['"\s]*[\t\r\n]`;
// One that splits at semicolons or tabs overlooks our quotes, and so begins cells inside the text too.
const INNER_START = String.raw`(?<=[;\t\n]|\r(?!\n))`;

const atRisk = (mark: string): RegExp =>
  new RegExp(`^${mark}(?=${FORMULA}|${CONTROL})|${INNER_START}${mark}(?=${FORMULA})`, 'g');
const UNGUARDED = atRisk('');
const GUARDS = atRisk("'");
const SUSPECT = /[=+\-@＝＋－＠\t\r\n]/;

export function guardFormula(text: string): string {
  return SUSPECT.test(text) ? text.replace(UNGUARDED, "'") : text;
}

export function unguardFormula(cell: string): string {
  return cell.includes("'") ? cell.replace(GUARDS, '') : cell;
}
