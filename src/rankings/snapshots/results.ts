import { MINUTE } from '../../platform/clock';
import { groupBy } from '../../platform/collections';
import type { Database } from '../../platform/database';
import type { Board } from '../boards/board';
import { boardStreamName } from '../standings/board-stream';
import { sourcesOf, unionOf } from '../standings/sources';

const READ_LIMIT_MS = 10 * MINUTE;
/** Small rankings are read together until they hold this many standings. */
const STANDINGS_PER_READ = 5000;

export interface Finisher {
  ranking: string;
  userId: string;
  /** Scaled by the board's decimals. */
  score: number;
  /** Tells this user from a later one under the same id. Null if erased already. */
  nameSeed: number | null;
}

/** How a ranking stands: its size, and its first `snapshotSize` users in order. */
export interface Result {
  total: number;
  finishers: Finisher[];
}

/** How many of these rankings, from the first on, one read should take. `names` are in MySQL's order. */
export async function countForOneRead(database: Database, board: Board, names: string[]): Promise<number> {
  const { text, parameters } = unionOf(
    sourcesOf(board, names),
    (from) => `SELECT ranking FROM ${from} ORDER BY name_order LIMIT ${STANDINGS_PER_READ + 1}`,
  );
  const [overflowing] = await database.query<{ ranking: string }>(
    `${text} ORDER BY ranking LIMIT 1 OFFSET ${STANDINGS_PER_READ}`,
    parameters,
  );
  return overflowing ? Math.max(names.indexOf(overflowing.ranking), 1) : names.length;
}

/**
 * Reads one ranking of any size, or several small ones; an empty one is left out. It is a single plain
 * SELECT, which sees one moment and takes no locks, so scores go on being written meanwhile.
 */
export async function readResults(
  database: Database,
  board: Board,
  names: string[],
): Promise<Map<string, Result>> {
  // Waits for the batch that is committing, which may hold scores that were accepted in time.
  await database.query('SELECT 1 FROM streams WHERE name = ? LOCK IN SHARE MODE', [
    boardStreamName(board.serial),
  ]);

  const isSingle = names.length === 1;
  const sources = sourcesOf(board, names, { mayScan: isSingle });
  const order = `ORDER BY score ${board.order === 'HIGH_FIRST' ? 'DESC' : 'ASC'}, reached_at, event`;
  const counts = unionOf(sources, (from) => `SELECT COUNT(*) AS count FROM ${from} WHERE NOT hidden`);
  const best = unionOf(
    sources,
    (from) => `SELECT ranking, user_id, score, reached_at, event FROM ${from} WHERE NOT hidden
      ${isSingle ? `${order} LIMIT ${board.snapshotSize}` : ''}`,
  );
  const rows = await database.use(
    (sql) =>
      sql.query<Finisher & { total: number }>(
        `SELECT ranking, user_id AS userId, score, name_seed AS nameSeed,
           (SELECT SUM(count) FROM (${counts.text}) counts) AS total
         FROM (${best.text}) best LEFT JOIN users ON users.id = user_id ${order}`,
        [...counts.parameters, ...best.parameters],
      ),
    { timeLimitMs: READ_LIMIT_MS },
  );

  const results = new Map<string, Result>();
  for (const [name, group] of groupBy(rows, ({ ranking }) => ranking)) {
    const total = isSingle ? group[0]!.total : group.length;
    results.set(name, { total, finishers: group.slice(0, board.snapshotSize) });
  }
  return results;
}
