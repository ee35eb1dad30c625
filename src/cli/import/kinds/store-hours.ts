// Reads when a store is open, from whichever columns say so.
import { isPlainObject } from 'es-toolkit';
import { WEEKDAYS, type Hours, type SpecialHours } from '../../../stores/hours';
import type { StoreChanges } from '../../../stores/store.types';
import type { Cells } from '../cells/cells';
import { parseSchedule, type Schedule } from '../cells/hours';
import { LOCAL_TIME_NOTE } from '../cells/notes';
import { unlessGiven, type Field, type Fields } from '../fields';

export interface OpeningHours extends Pick<StoreChanges, 'hours' | 'specialHours' | 'closedDates'> {
  /** The weekdays that have no column, where others have. Their stored hours stay. */
  keptDays?: Hours['day'][];
  /** The dates that the text of `hours` names. The store's other dates stay. */
  dates?: SpecialHours[];
}

const DAY_FIELDS = WEEKDAYS.map((day) => day.toLowerCase());
const NAMES_DAYS = new RegExp(
  `\\b(${DAY_FIELDS.join('|')}|mon|tue|wed|thu|fri|sat|sun|weekday|weekend)s?\\b`,
);

function weekdayField(day: string): Field {
  const short = ['tues', 'weds', 'thur', 'thurs'].filter((name) => name.startsWith(day.slice(0, 3)));
  const names = [day, day.slice(0, 3), ...short];
  return {
    names: [names.flatMap((name) => [name, `${name}hours`, `hours${name}`, `openinghours${name}`])],
    note: LOCAL_TIME_NOTE,
    unless: unlessGiven('hours'),
    // With the columns "Mon-Fri" and "Sat", a store would otherwise open on Saturdays alone.
    required: (has, unused) => DAY_FIELDS.some(has) && unused.some((column) => NAMES_DAYS.test(column)),
    orElse: `, or pass --set ${day}=closed`,
  };
}

export const HOURS_FIELDS: Fields = {
  hours: {
    names: [
      ['openinghours'],
      ['businesshours', 'storehours', 'workinghours', 'openhours', 'openinghoursweekdaytext'],
    ],
    note: LOCAL_TIME_NOTE,
  },
  ...Object.fromEntries(DAY_FIELDS.map((day) => [day, weekdayField(day)])),
  specialHours: {},
  closedDates: {},
};

export function readOpeningHours(cells: Cells, now: number): OpeningHours {
  return {
    ...(cells.has('hours') ? readHours(cells, now) : readWeekdays(cells, now)),
    specialHours: cells.has('specialHours') ? readSpecialHours(cells, now) : undefined,
    closedDates: cells.has('closedDates') ? (cells.dates('closedDates') ?? []) : undefined,
  };
}

function readHours(cells: Cells, now: number): OpeningHours {
  const value = cells.structured('hours');
  if (value === undefined) return { hours: null };
  if (Array.isArray(value) && value.every(isPlainObject)) return { hours: value as Hours[] };
  // Map listings give a list with a text for each day.
  const lines = [value].flat();
  const text = lines.every((line) => typeof line === 'string') ? lines.join(';') : '';
  const like = '"Mo-Fr 09:00-18:00; Sa 10am-2pm; Dec 25 off" or a list of {day, opens, closes}';
  const { hours, dates } = readSchedule(cells, 'hours', text, now, like);
  return { hours, dates };
}

/** An empty cell closes its day, unless all are empty. */
function readWeekdays(cells: Cells, now: number): OpeningHours {
  const days = WEEKDAYS.filter((day) => cells.has(day.toLowerCase()));
  if (days.length === 0) return {};
  const given = days.flatMap((day) => {
    const field = day.toLowerCase();
    const times = cells.line(field, ',')?.replaceAll(/[;|]/g, ',');
    if (times === undefined) return [];
    const like = '"09:00-18:00", "9am-5pm" or "closed"';
    const { hours = [] } = readSchedule(cells, field, `${day} ${times}`, now, like);
    return [hours.filter((span) => span.day === day)];
  });
  const ticked = DAY_FIELDS.find((field) => /^x$/i.test(cells.text(field) ?? ''));
  if (ticked && given.length < days.length && given.flat().length === 0)
    throw cells.invalid(ticked, 'may mean open or closed in a row without times');
  return {
    hours: given.length > 0 ? given.flat() : null,
    keptDays: WEEKDAYS.filter((day) => !days.includes(day)),
  };
}

/** `checkChanges` looks at each item of a JSON list. */
function readSpecialHours(cells: Cells, now: number): SpecialHours[] {
  const value = cells.structured('specialHours') ?? [];
  if (Array.isArray(value)) return value;
  const like = '"2027-12-24 09:00-13:00; 2027-12-25 closed" or a list of {date, spans: [{opens, closes}]}';
  const { hours, dates } = readSchedule(cells, 'specialHours', cells.text('specialHours')!, now, like);
  if (hours) throw cells.invalid('specialHours', `is not like ${like}`);
  return dates;
}

function readSchedule(cells: Cells, field: string, text: string, now: number, like: string): Schedule {
  const schedule = parseSchedule(field, text, now);
  if (!schedule) throw cells.invalid(field, `is not like ${like}`);
  cells.remarks.push(...schedule.remarks);
  return schedule;
}
