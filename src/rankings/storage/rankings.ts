// The SQL of `rankings`, which says which rankings have had a score and which of them have yet to be closed.
import { In } from 'typeorm';
import { indexBy } from '../../platform/collections';
import { unavailable } from '../../platform/errors';
import { startingWith, type Sql } from '../../platform/sql';
import type { Board } from '../model/board';
import { haveSameEnd, type BoardEnd, type Ending } from '../model/ending';
import { ofTeams, seasonRanking } from '../model/ranking';
import type { Season } from '../model/season';
import { ofBoards } from './of-boards';
import { RankingEntity } from './ranking.entity';

export type UnclosedRanking = Ending &
  Pick<RankingEntity, 'name' | 'period' | 'key' | 'segment' | 'startsAt'> &
  Record<'seasonKey' | 'seasonName', string | null>;
type RankingKey = Pick<UnclosedRanking, 'serial' | 'name'>;

const UNCLOSED = 'FROM rankings FORCE INDEX (by_ending) WHERE awaits_closing = TRUE';

export function hasAnyRanking(sql: Sql, board: Board, names: string[]): Promise<boolean> {
  return sql.withEntities((manager) =>
    manager.existsBy(RankingEntity, { boardSerial: board.serial, name: In(names) }),
  );
}

/** Marks up to `limit` rankings as scheduled, and returns the ending of each. It waits for no writer. */
export async function markSomeScheduled(sql: Sql, limit: number): Promise<Ending[]> {
  const rankings = await sql.query<Ending & RankingKey>(
    `SELECT board AS serial, ends_at AS endsAt, name ${UNCLOSED} AND is_scheduled = FALSE
     LIMIT ? FOR UPDATE SKIP LOCKED`,
    [limit],
  );
  await update(sql, rankings, 'is_scheduled = TRUE');
  return rankings;
}

/**
 * Up to `limit` of each ending's scheduled rankings, those of everyone sooner than any segment's. They come in the
 * order of boards and names.
 */
export function findUnclosed(sql: Sql, endings: Ending[], limit: number): Promise<UnclosedRanking[]> {
  // MariaDB would sort all of an ending's rankings if the ORDER BY left out the columns that are fixed.
  const ofEnding = `(SELECT board, ends_at, name, period, period_key, segment, starts_at ${UNCLOSED}
    AND is_scheduled = TRUE AND ends_at <=> ? AND board = ? ORDER BY ends_at, board, segment LIMIT ${limit})`;
  return sql.query(
    `SELECT u.board AS serial, u.ends_at AS endsAt, u.name, period, period_key AS \`key\`, segment,
       u.starts_at AS startsAt, season_key AS seasonKey, s.name AS seasonName
     FROM (${endings.map(() => ofEnding).join(' UNION ALL ')}) u
     LEFT JOIN seasons s ON period = 'SEASON' AND s.board = u.board AND s.starts_at = u.starts_at
     ORDER BY u.board, u.name`,
    endings.flatMap(({ serial, endsAt }) => [endsAt, serial]),
  );
}

export function markClosed(sql: Sql, rankings: RankingKey[]): Promise<void> {
  return update(sql, rankings, 'awaits_closing = FALSE, is_scheduled = FALSE');
}

/** For a contest that is extended. Its rankings may have begun as late imports, which are never closed. */
export async function reopenAllTime(sql: Sql, board: Board): Promise<void> {
  await sql.withEntities((manager) =>
    manager.update(RankingEntity, { boardSerial: board.serial, period: 'ALL_TIME' }, { awaitsClosing: true }),
  );
}

/** For a season that has been given an end, or an earlier one. Its rankings are scheduled anew. */
export async function endSeasonRankings(sql: Sql, board: Board, season: Season): Promise<void> {
  const whole = seasonRanking(board, season);
  await sql.execute(
    `UPDATE rankings FORCE INDEX (PRIMARY) SET ends_at = ?, awaits_closing = TRUE, is_scheduled = FALSE
     WHERE board = ? AND (name LIKE ? OR name LIKE ?)`,
    [season.endsAt, board.serial, startingWith(whole.name), startingWith(ofTeams(whole).name)],
  );
}

type LockedBoard = BoardEnd & Pick<Board, 'prunedBefore'>;

/** Reads the ends of those boards that exist, by serial. Until the transaction ends, a change of one has to wait. */
export async function lockBoardEnds(
  sql: Sql,
  boards: { serial: number }[],
): Promise<Map<number, LockedBoard>> {
  const rows = await sql.query<LockedBoard>(
    `SELECT serial, closes_at AS closesAt, grace_seconds AS graceSeconds, pruned_before AS prunedBefore
     FROM boards FORCE INDEX (serial) WHERE serial IN (?) LOCK IN SHARE MODE`,
    [[...new Set(boards.map(({ serial }) => serial))]],
  );
  return indexBy(rows, ({ serial }) => serial);
}

/**
 * Keeps the boards from being deleted, extended or pruned further until the transaction ends, and throws if one has
 * been since it was read. So a purge finds all that closing has stored, a contest that goes on is not closed, and no
 * snapshot is made of a ranking that was partly deleted.
 */
export async function lockUnchanged(sql: Sql, boards: Board[]): Promise<void> {
  const ends = await lockBoardEnds(sql, boards);
  for (const board of boards) {
    const end = ends.get(board.serial);
    if (!end || !haveSameEnd(end, board) || end.prunedBefore !== board.prunedBefore)
      throw unavailable('The board has just been changed or deleted; try again.');
  }
}

async function update(sql: Sql, rankings: RankingKey[], changes: string): Promise<void> {
  if (rankings.length === 0) return;
  const [condition, parameters] = ofBoards(
    'name',
    rankings.map(({ serial, name }) => [serial, name]),
  );
  await sql.execute(`UPDATE rankings FORCE INDEX (PRIMARY) SET ${changes} WHERE ${condition}`, parameters);
}
