// The days that a rule of opening hours is about. Each function takes the items between commas, in upper case.
import { range, uniqBy } from 'es-toolkit';
import { DAY } from '../../../platform/clock';
import { dateOf, dayOf, WEEKDAYS } from '../../../stores/hours';
import { utcDateOf } from './dates';

const DATE_RANGE = /^(?:(\d{4}) )?(?:([A-Z]+)\.? )?(\d\d?)(?:-(?:([A-Z]+)\.? )?(\d\d?))?$/;

/** Reads "MO-FR" or "SUNDAYS". No day at all means every day. */
export function parseWeekdays(items: string[]): string[] | undefined {
  const days: string[] = [];
  for (const item of items.join() === '' ? ['MO-SU'] : items) {
    const ends = item
      .split('-')
      .map((name) => name.replace(/(?<=...)S?\.?$/, ''))
      .map((name) => WEEKDAYS.findIndex((day) => name.length > 1 && day.startsWith(name)));
    if (ends.length > 2 || ends.includes(-1)) return undefined;
    const [first, last] = [ends[0]!, ends.at(-1)!];
    days.push(...range(((last - first + 7) % 7) + 1).map((step) => WEEKDAYS[(first + step) % 7]!));
  }
  return days;
}

/** Reads "2027-12-25", "25 DEC", "2027 DEC 25", "DEC 24-JAN 2" or "DEC 25,26", as YYYY-MM-DD. */
export function parseDates(items: string[], now: number): string[] | undefined {
  const dates: string[] = [];
  let year: string | undefined;
  let month = '';
  for (const item of items) {
    if (/^\d{4}-\d\d-\d\d$/.test(item)) {
      dates.push(item);
      continue;
    }
    const match = DATE_RANGE.exec(item.replaceAll(/(?<=^|-)(\d\d?) ([A-Z]+)/g, '$2 $1'));
    if (!match) return undefined;
    year = match[1] ?? year;
    month = match[2] ?? month;
    const first = monthAndDay(month, match[3]!);
    month = match[4] ?? month;
    const last = monthAndDay(month, match[5] ?? match[3]!);
    if (!first || !last) return undefined;
    // It starts a day early, since it may still be yesterday at the store.
    const start = year ? dayOf(`${year}-${first}`) : Math.floor(now / DAY) - 1;
    if (year && dateOf(start) !== `${year}-${first}`) return undefined;
    const isWithin = (day: string): boolean =>
      first <= last ? first <= day && day <= last : first <= day || day <= last;
    // Each day of the year comes once, whether or not 29 February is among them.
    const wholeYear = uniqBy(range(start, start + 366).map(dateOf), (date) => date.slice(5));
    dates.push(...wholeYear.filter((date) => isWithin(date.slice(5))));
  }
  return dates;
}

/** As MM-DD. */
function monthAndDay(month: string, day: string): string | undefined {
  const inLeapYear = utcDateOf('2000', month.toLowerCase(), day);
  return inLeapYear === undefined ? undefined : dateOf(inLeapYear / DAY).slice(5);
}
