import type { Period } from '../../graphql/period';
import type { Board } from '../boards/board';
import { storedPeriodsOf, type StoredPeriod } from '../ranking';
import type { Standing } from './standing';

// A score counts in all of a board's periods, and MySQL's work is by the row. So a user's latest day, week,
// month, year and all time share one row of `latest_standings`, and `standings` has the earlier ones.

/** A user's standing in the latest period of one kind that they have scored in. */
export interface Slot {
  /** It only rises, so the user has no standing under a later key in either table. Erasure deletes the row last. */
  key: string;
  /** Undefined once it has been voided or erased. */
  standing: Standing | undefined;
}

export interface LatestRow {
  userId: string;
  /** Empty for the rankings of everyone. */
  segment: string;
  slots: Partial<Record<Period, Slot>>;
}

export type LatestRecord = Record<'userId' | 'segment' | 'hidden' | 'zero', string> & Record<string, unknown>;

type SlotColumns = Record<'key' | 'score' | 'reachedAt' | 'event', string>;

function columnsFor(prefix: string): SlotColumns {
  return {
    key: `${prefix}_key`,
    score: `${prefix}_score`,
    reachedAt: `${prefix}_reached_at`,
    event: `${prefix}_event`,
  };
}

export const SLOT_COLUMNS: Record<StoredPeriod, SlotColumns> = {
  DAY: columnsFor('day'),
  WEEK: columnsFor('week'),
  MONTH: columnsFor('month'),
  YEAR: columnsFor('year'),
  ALL_TIME: columnsFor('all_time'),
};

/** A condition on a row: all that it held has been voided or erased. */
export const IS_EMPTIED = `COALESCE(${Object.values(SLOT_COLUMNS)
  .map(({ score }) => score)
  .join()}) IS NULL`;

/** None on a board with one period, which has nothing to share a row with. */
export function slotsOf(board: Board): StoredPeriod[] {
  const periods = storedPeriodsOf(board);
  return periods.length > 1 ? periods : [];
}

/** The columns after the key's. `hidden` and `zero` are the sets of periods whose standings are so. */
export function valueColumns(periods: StoredPeriod[]): string {
  return `${periods.flatMap((period) => Object.values(SLOT_COLUMNS[period])).join()},hidden,zero`;
}

export function toSlots(record: LatestRecord, periods: StoredPeriod[]): LatestRow['slots'] {
  const slots: LatestRow['slots'] = {};
  for (const period of periods) {
    const columns = SLOT_COLUMNS[period];
    const key = record[columns.key] as string | null;
    if (key === null) continue;
    const score = record[columns.score] as number | null;
    const standing =
      score === null
        ? undefined
        : {
            score,
            reachedAt: record[columns.reachedAt] as number,
            event: record[columns.event] as number,
            hasValue: !record.zero.includes(period),
            hidden: record.hidden.includes(period),
          };
    slots[period] = { key, standing };
  }
  return slots;
}

/** The primary key, and then `valueColumns`. */
export function toValues(board: Board, row: LatestRow, periods: StoredPeriod[]): unknown[] {
  const values: unknown[] = [board.serial, row.userId, row.segment];
  const hidden: StoredPeriod[] = [];
  const zero: StoredPeriod[] = [];
  for (const period of periods) {
    const slot = row.slots[period];
    const standing = slot?.standing;
    values.push(slot?.key, standing?.score, standing?.reachedAt, standing?.event);
    if (standing?.hidden) hidden.push(period);
    if (standing?.hasValue === false) zero.push(period);
  }
  values.push(hidden.join(), zero.join());
  return values;
}
