import { addDays } from '../../platform/calendar';
import { chunksOf } from '../../platform/collections';
import type { Platform } from '../../platform/platform';
import { rankingName } from '../ranking';
import { boardStreamName, rankingKeys } from '../standings/board-stream';

const ROWS_PER_STATEMENT = 2000;

/** Clears away what a deleted board left, in steps small enough that nobody else waits. */
export async function purgeBoard(platform: Platform, serial: number, signal: AbortSignal): Promise<void> {
  const { database, redis, keys, clock } = platform;
  const unlink = async (names: string[]): Promise<void> => {
    for (const chunk of chunksOf(names, 100)) {
      await redis.command((client) =>
        client.unlink(chunk.flatMap((name) => rankingKeys(keys, serial, name))),
      );
    }
  };
  /** Each page's keys go before its rows, which are the only record of them. */
  const drain = async (
    table: string,
    column: string,
    namesOf: (value: string) => string[],
  ): Promise<void> => {
    for (;;) {
      signal.throwIfAborted();
      const rows = await database.query<{ value: string }>(
        `SELECT ${column} AS value FROM ${table} WHERE board = ? LIMIT 500`,
        [serial],
      );
      if (rows.length === 0) return;
      const values = rows.map(({ value }) => value);
      await unlink(values.flatMap(namesOf));
      await database.execute(`DELETE FROM ${table} WHERE board = ? AND ${column} IN (?)`, [serial, values]);
    }
  };

  // HOT rankings of other days expire within the hour.
  const today = new Date(clock.now()).toISOString().slice(0, 10);
  const hotNames = (segment?: string): string[] =>
    [-1, 0, 1, 2].map((days) => rankingName('HOT', addDays(today, days), segment));
  await unlink(hotNames());
  await drain('board_segments', 'segment', hotNames);
  await drain('rankings', 'name', (name) => [name]);
  await redis.command((client) => client.unlink(keys.of(boardStreamName(serial), 'head')));

  for (const table of ['latest_standings', 'standings', 'score_keys', 'score_events', 'hot_days']) {
    do signal.throwIfAborted();
    while (
      (await database.execute(`DELETE FROM ${table} WHERE board = ? LIMIT ?`, [serial, ROWS_PER_STATEMENT])) >
      0
    );
  }
}
