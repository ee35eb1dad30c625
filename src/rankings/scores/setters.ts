import type { Sql } from '../../platform/sql';
import type { Ranking } from '../ranking';
import { sourcesOf, unionOf } from '../standings/sources';
import { settingEventFirst } from '../standings/standing';
import { HAS_SEGMENT, selectEvents, type ScoreEvent } from './score-event';

/** The events among which a search looks. */
type Scope = [condition: string, ...parameters: unknown[]];

interface Bounds {
  from: number;
  to: number;
  segment: string | undefined;
}

/** For each ranking's name, the event that would set a user's standing there; undefined if none would. */
export type Setters = Map<string, ScoreEvent | undefined>;

/** The setters as they were once the board had accepted the events up to `lastNumber`. */
export interface Survey {
  setters: Setters;
  lastNumber: number;
}

/** Finds what would take `event`'s place wherever it sets a standing. This reads the user's whole history. */
export async function surveySetters(sql: Sql, event: ScoreEvent, rankings: Ranking[]): Promise<Survey> {
  const { board, userId, number } = event;
  const [last] = await sql.query<{ number: number | null }>(
    'SELECT MAX(number) AS number FROM score_events WHERE board = ?',
    [board.serial],
  );
  const { text, parameters } = unionOf(
    sourcesOf(
      board,
      rankings.map(({ name }) => name),
    ),
    (from) => `SELECT ranking FROM ${from} WHERE user_id = ? AND event = ?`,
    userId,
    number,
  );
  const rows = await sql.query<{ ranking: string }>(text, parameters);
  const affected = rankings.filter(({ name }) => rows.some(({ ranking }) => ranking === name));
  return { setters: await search(sql, event, affected, ['TRUE']), lastNumber: last?.number ?? 0 };
}

/** The same under the board's lock, where only the survey's setters and newer events need a look. */
export async function findSetters(
  sql: Sql,
  event: ScoreEvent,
  rankings: Ranking[],
  { setters, lastNumber }: Survey,
): Promise<Setters> {
  const numbers = [...new Set([event, ...setters.values()].flatMap((each) => each?.number ?? []))];
  const remaining = await selectEvents(sql, event.board, 'number IN (?) AND NOT voided', [numbers]);
  // Another void may have come in between.
  const holds = remaining.length === numbers.length && rankings.every(({ name }) => setters.has(name));
  return search(
    sql,
    event,
    rankings,
    holds ? ['(number > ? OR number IN (?))', lastNumber, numbers] : ['TRUE'],
  );
}

/** Widest first, because what is first in a ranking is also first in each narrower one that it is in. */
async function search(sql: Sql, without: ScoreEvent, rankings: Ranking[], scope: Scope): Promise<Setters> {
  const targets = rankings.map((ranking) => ({ name: ranking.name, ...boundsOf(ranking) }));
  targets.sort((a, b) => a.from - b.from || b.to - a.to);

  const setters: Setters = new Map();
  const searched: [Bounds, ScoreEvent | undefined][] = [];
  for (const target of targets) {
    const known = searched.find(
      ([bounds, first]) => encloses(bounds, target) && (!first || isIn(target, first)),
    );
    const setter = known ? known[1] : await selectFirst(sql, without, target, scope);
    searched.push([target, setter]);
    setters.set(target.name, setter);
  }
  return setters;
}

async function selectFirst(
  sql: Sql,
  { board, userId, number }: ScoreEvent,
  { from, to, segment }: Bounds,
  [inScope, ...parameters]: Scope,
): Promise<ScoreEvent | undefined> {
  const [inSegment, ...name] = segment === undefined ? ['TRUE'] : [HAS_SEGMENT, segment];
  const [first] = await selectEvents(
    sql,
    board,
    `user_id = ? AND number <> ? AND NOT voided AND occurred_at >= ? AND occurred_at < ? AND ${inSegment} AND ${inScope}
     ORDER BY ${settingEventFirst(board)} LIMIT 1`,
    [userId, number, from, to, ...name, ...parameters],
  );
  return first;
}

function boundsOf({ period, startsAt, endsAt, segment }: Ranking): Bounds {
  return period === 'ALL_TIME'
    ? { from: Number.MIN_SAFE_INTEGER, to: Number.MAX_SAFE_INTEGER, segment }
    : { from: startsAt!, to: endsAt!, segment };
}

function encloses(wide: Bounds, narrow: Bounds): boolean {
  const hasSegment = wide.segment === undefined || wide.segment === narrow.segment;
  return hasSegment && wide.from <= narrow.from && narrow.to <= wide.to;
}

function isIn({ from, to, segment }: Bounds, { occurredAt, segments }: ScoreEvent): boolean {
  return from <= occurredAt && occurredAt < to && (segment === undefined || segments.includes(segment));
}
