import { groupBy } from '../../platform/collections';
import type { Board } from '../boards/board';
import { parseRankingName, type StoredPeriod } from '../ranking';
import { SLOT_COLUMNS, slotsOf } from './latest';

/** A part of a statement. */
export interface Fragment {
  text: string;
  parameters: unknown[];
}

/**
 * The places that hold these rankings' standings, each as a table with the columns of `standings`. A standing
 * can move from one to another, so read them in one statement. Within a place, `name_order` sorts as `ranking`
 * does, but by an index. With `mayScan`, MySQL reads through the whole board if it judges that cheaper, as it
 * is for a ranking that most of the board is in.
 */
export function sourcesOf(board: Board, names: string[], { mayScan = false } = {}): Fragment[] {
  const earlier: Fragment = {
    text: `(SELECT ranking, ranking AS name_order, user_id, score, reached_at, event, has_value, hidden
      FROM standings FORCE INDEX (PRIMARY) WHERE board = ? AND ranking IN (?)) source`,
    parameters: [board.serial, names],
  };
  const slots: string[] = slotsOf(board);
  const rankings = names.map(parseRankingName).filter(({ period }) => slots.includes(period));
  const latest = [...groupBy(rankings, ({ key }) => key).values()].map((group) => ({
    text: slotSource(group[0]!.period as StoredPeriod, mayScan),
    parameters: [board.serial, group[0]!.key, group.map(({ segment = '' }) => segment)],
  }));
  return [earlier, ...latest];
}

/** Joins with UNION ALL the SELECT that `select` makes of each source. `parameters` are those after the source's. */
export function unionOf(
  sources: Fragment[],
  select: (from: string, index: number) => string,
  ...parameters: unknown[]
): Fragment {
  return {
    text: sources.map(({ text }, index) => `(${select(text, index)})`).join(' UNION ALL '),
    parameters: sources.flatMap((source) => [...source.parameters, ...parameters]),
  };
}

function slotSource(period: StoredPeriod, mayScan: boolean): string {
  const { key, score, reachedAt, event } = SLOT_COLUMNS[period];
  return `(SELECT CONCAT_WS('/', ${key}, NULLIF(segment, '')) AS ranking, segment AS name_order, user_id,
      ${score} AS score, ${reachedAt} AS reached_at, ${event} AS event,
      FIND_IN_SET('${period}', zero) = 0 AS has_value, FIND_IN_SET('${period}', hidden) > 0 AS hidden
    FROM latest_standings FORCE INDEX (by_${key}${mayScan ? ', PRIMARY' : ''})
    WHERE board = ? AND ${key} = ? AND segment IN (?) AND ${score} IS NOT NULL) source`;
}
