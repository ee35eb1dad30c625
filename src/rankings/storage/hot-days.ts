import { LessThan } from 'typeorm';
import { anyOf, type Sql } from '../../platform/sql';
import type { Board } from '../model/board';
import { findBoard } from './boards';
import { HotDayEntity } from './hot-day.entity';

/** Call it under the lock of the board's stream, which a deletion takes too. */
export async function trackHotDay(sql: Sql, board: Board, day: string): Promise<void> {
  // A load that waited may outlive its board, whose purge would not come back for this row.
  if (!(await findBoard(sql, { serial: board.serial }))) return;
  await sql.withEntities((manager) =>
    manager.upsert(HotDayEntity, { boardSerial: board.serial, day }, ['boardSerial', 'day']),
  );
}

export async function untrackHotDaysBefore(sql: Sql, board: Board, day: string): Promise<void> {
  await sql.withEntities((manager) =>
    manager.delete(HotDayEntity, { boardSerial: board.serial, day: LessThan(day) }),
  );
}

/** A board's days from `first` to `last`. */
export type DayRange = [serial: number, first: string, last: string];

/** The tracked days in these ranges. Every batch of scores asks, and raw SQL shares the lock's round trip. */
export async function trackedHotDays(
  sql: Sql,
  ranges: DayRange[],
): Promise<{ serial: number; day: string }[]> {
  if (ranges.length === 0) return [];
  const [condition, parameters] = anyOf('board = ? AND day BETWEEN ? AND ?', ranges);
  return sql.query(`SELECT board AS serial, day FROM hot_days WHERE ${condition}`, parameters);
}
