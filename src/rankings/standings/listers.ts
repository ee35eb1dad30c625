import type { Sql } from '../../platform/sql';
import type { Board } from '../boards/board';
import { rankingName } from '../ranking';
import { slotsOf, toSlots, valueColumns, type LatestRecord } from './latest';

/** Other writes to the board get their turn between steps. */
const RANKINGS_PER_STEP = 200;

/** One step through the rankings in which a user has a standing. `last` leads to the next step, if there is one. */
export type Lister = (
  sql: Sql,
  board: Board,
  userId: string,
  after: string | undefined,
) => Promise<{ names: string[]; last: string | undefined }>;

/** Standings move only from the latest to the earlier, so in this order none is missed. */
export function listersOf(board: Board): Lister[] {
  return slotsOf(board).length > 0 ? [listLatest, listEarlier] : [listEarlier];
}

const listLatest: Lister = async (sql, board, userId, after) => {
  const periods = slotsOf(board);
  const limit = Math.floor(RANKINGS_PER_STEP / periods.length);
  const records = await sql.query<LatestRecord>(
    `SELECT segment, ${valueColumns(periods)} FROM latest_standings FORCE INDEX (PRIMARY)
     WHERE board = ? AND user_id = ? AND segment ${after === undefined ? '>=' : '>'} ? ORDER BY segment LIMIT ?`,
    [board.serial, userId, after ?? '', limit],
  );
  const names = records.flatMap((record) => {
    const slots = toSlots(record, periods);
    return periods.flatMap((period) => {
      const slot = slots[period];
      return slot?.standing ? rankingName(period, slot.key, record.segment || undefined) : [];
    });
  });
  return { names, last: records[limit - 1]?.segment };
};

const listEarlier: Lister = async (sql, board, userId, after) => {
  const rows = await sql.query<{ ranking: string }>(
    `SELECT ranking FROM standings FORCE INDEX (by_user)
     WHERE user_id = ? AND board = ? AND ranking > ? ORDER BY ranking LIMIT ?`,
    [userId, board.serial, after ?? '', RANKINGS_PER_STEP],
  );
  const names = rows.map(({ ranking }) => ranking);
  return { names, last: names[RANKINGS_PER_STEP - 1] };
};
