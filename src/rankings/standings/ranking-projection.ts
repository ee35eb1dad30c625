import { MINUTE } from '../../platform/clock';
import { getOrAdd } from '../../platform/collections';
import type { Platform } from '../../platform/platform';
import type { Sql } from '../../platform/sql';
import type { Projection, Row } from '../../streams/loader';
import { streamScript } from '../../streams/scripts';
import { rankingName, type Ranking } from '../ranking';
import { rankingKeys, type BoardStream } from './board-stream';
import { hotPlace, hotWindow, openHotDay, selectOpenHotDays } from './hot';
import { placeOf, type Place } from './place';
import { sourcesOf, unionOf, type Fragment } from './sources';
import { STANDING_COLUMNS, toStanding, type Standing, type StandingRow } from './standing';

const LOAD = streamScript(__dirname, 'ranking.lua', 'load.lua');
const ROWS_PER_PAGE = 5000;
/** This much of a page is shared evenly, so that a sparse source seldom ends it early. */
const EVEN_SHARE = 0.2;

/** Anyone can make a ranking load by naming it, so only one that is read and has entries is kept longer. */
const SHORT_TTL_MS = 10 * MINUTE;

export function rankingProjection(
  { database, keys }: Platform,
  stream: BoardStream,
  ranking: Ranking,
): Projection {
  return {
    keys: rankingKeys(keys, ranking.board.serial, ranking.name),
    loadScript: LOAD,
    ttlMs: SHORT_TTL_MS,
    async *pages() {
      const { board, key, segment } = ranking;
      if (ranking.period !== 'HOT')
        return yield* pagesOf(database, ranking, [ranking.name], ([only]) => placeOf(board, only));

      const isOpen = (await selectOpenHotDays(database, board, key, key)).length > 0;
      if (!isOpen) await stream.transact(({ sql }) => openHotDay(sql, board, key));
      const days = hotWindow(board, key).map((day) => rankingName('DAY', day, segment));
      yield* pagesOf(database, ranking, days, (standings) => hotPlace(board, standings));
    },
  };
}

/** Walks stored rankings side by side in the order of user ids, making one place from each user's standings. */
async function* pagesOf(
  sql: Sql,
  { board }: Ranking,
  names: string[],
  toPlace: (standings: (Standing | undefined)[]) => Place | null,
): AsyncGenerator<Row[]> {
  const sources = names.flatMap((name, index) =>
    sourcesOf(board, [name]).map((source) => ({ ...source, index })),
  );
  let counts = sources.map(() => 1);

  for (let after: string | undefined = ''; after !== undefined;) {
    const limits = sharesOfPage(counts);
    const { text, parameters }: Fragment = unionOf(
      sources,
      (from, part) =>
        `SELECT ${part} AS part, ${STANDING_COLUMNS} FROM ${from} WHERE user_id > ? ORDER BY user_id LIMIT ${limits[part]}`,
      after,
    );
    const rows: (StandingRow & { part: number })[] = await sql.query(
      `${text}${sources.length > 1 ? ' ORDER BY userId' : ''}`,
      parameters,
    );
    // Once one source's share of the rows has run out, later users may lack a standing that they have.
    after = undefined;
    counts = sources.map(() => 0);
    const byUser = new Map<string, (Standing | undefined)[]>();
    for (const row of rows) {
      if (after !== undefined && row.userId !== after) break;
      getOrAdd(byUser, row.userId, () => [])[sources[row.part]!.index] = toStanding(row);
      if (++counts[row.part]! === limits[row.part]) after = row.userId;
    }

    const page: Row[] = [];
    for (const [userId, standings] of byUser) {
      const place = toPlace(standings);
      if (place) page.push([userId, ...place]);
    }
    yield page;
  }
}

/** Rows past a page's end are read again, so each source's share follows how many the last page used of it. */
function sharesOfPage(counts: number[]): number[] {
  const total = counts.reduce((sum, count) => sum + count);
  return counts.map((count) =>
    Math.ceil(ROWS_PER_PAGE * (EVEN_SHARE / counts.length + ((1 - EVEN_SHARE) * count) / total)),
  );
}
