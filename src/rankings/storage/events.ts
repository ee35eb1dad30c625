// The SQL of score events. Until they are pruned, every standing can be worked out again from them.
import { In, LessThan, Raw, type FindManyOptions, type FindOptionsWhere } from 'typeorm';
import { compoundKey, groupBy, indexBy } from '../../platform/collections';
import type { Session } from '../../platform/session';
import { toJson, type Sql } from '../../platform/sql';
import type { Board } from '../model/board';
import type { ScoreEvent } from '../model/score-event';
import { orderByPair } from '../model/sort-key';
import { DISORDER_MS } from './recent-events';
import { LINES, ScoreEventEntity } from './score-event.entity';

const SHORTLIST_SIZE = 100;

/** Part of the batched write path, so it is raw SQL that travels with the COMMIT. */
export function insertEvents(sql: Session, events: ScoreEvent[]): void {
  if (events.length === 0) return;
  const rows = events.map((event) => [
    event.board.serial,
    event.number,
    event.nonce,
    event.entrantId,
    event.team,
    event.value,
    event.subscore,
    event.occurredAt,
    event.acceptedAt,
    event.segments.join('\n'),
    toJson(event.metadata),
    toJson(event.privateMetadata),
  ]);
  sql.defer(
    'INSERT INTO score_events (board, number, nonce, entrant_id, team, value, subscore, occurred_at, accepted_at, segments, metadata, private_metadata) VALUES ?',
    [rows],
  );
}

export function findEvents(sql: Sql, board: Board, numbers: number[]): Promise<ScoreEvent[]> {
  return find(sql, board, { number: In(numbers) });
}

/** For each of these, the event if it exists. */
export async function findEventsOnBoards(
  sql: Sql,
  wanted: readonly Pick<ScoreEvent, 'board' | 'number'>[],
): Promise<(ScoreEvent | undefined)[]> {
  if (wanted.length === 0) return [];
  const where = [...groupBy(wanted, ({ board }) => board.serial)].map(([boardSerial, group]) => {
    return { boardSerial, number: In(group.map(({ number }) => number)) };
  });
  const events = await sql.withEntities((manager) => manager.findBy(ScoreEventEntity, where));
  const byKey = indexBy(events, ({ boardSerial, number }) => compoundKey(boardSerial, number));
  return wanted.map(({ board, number }) => {
    const event = byKey.get(compoundKey(board.serial, number));
    return event && Object.assign(event, { board });
  });
}

/** Newest first. With `from`, only those that occurred from then on. */
export async function listEvents(
  sql: Sql,
  board: Board,
  {
    entrantId,
    before,
    limit,
    from,
  }: { entrantId?: string; before?: number; limit: number; from?: number | null },
): Promise<ScoreEvent[]> {
  // Events that were accepted long before `from` fill the page too, so the search does not go on through all of them.
  const isLateOrEndsSearch = (column: string): string =>
    `(${column} >= ${from} OR accepted_at + ${DISORDER_MS} < ${from})`;
  const where = {
    number: LessThan(before ?? Number.MAX_SAFE_INTEGER),
    ...(entrantId && { entrantId }),
    ...(from != null && { occurredAt: Raw(isLateOrEndsSearch) }),
  };
  const events = await find(sql, board, where, { order: { number: 'DESC' }, take: limit });
  return events.filter(({ occurredAt }) => occurredAt >= (from ?? -Infinity));
}

export async function markVoided(sql: Sql, board: Board, events: ScoreEvent[]): Promise<void> {
  const number = In(events.map((event) => event.number));
  await sql.withEntities((manager) =>
    manager.update(ScoreEventEntity, { boardSerial: board.serial, number }, { voided: true }),
  );
}

/** An entrant's events that count in one ranking. */
export interface EventBounds {
  board: Board;
  entrantId: string;
  from: number;
  /** Exclusive. */
  to: number;
  segment: string | undefined;
}

export type ShortlistedEvent = Pick<
  ScoreEvent,
  'number' | 'value' | 'subscore' | 'occurredAt' | 'segments' | 'voided'
>;

/** The events that are first in line to set a standing, in order. Only the last can be a voided one. */
export interface Shortlist {
  bounds: EventBounds;
  events: ShortlistedEvent[];
  /** Whether no event comes after these in line. */
  isComplete: boolean;
  /** Events after this number may not have been considered. */
  lastNumber: number;
}

/**
 * This reads the entrant's whole history, unless it is given an earlier shortlist for the same bounds. Then it
 * reads only that one's events and those accepted since, which is enough because a void is never undone.
 */
export async function readShortlist(sql: Sql, bounds: EventBounds, earlier?: Shortlist): Promise<Shortlist> {
  const { board, entrantId } = bounds;
  const ofEntrant: [string, ...unknown[]] = ['board = ? AND entrant_id = ?', board.serial, entrantId];
  const [newest] = await sql.query<{ number: number }>(
    `SELECT number FROM score_events FORCE INDEX (by_entrant) WHERE ${ofEntrant[0]} ORDER BY number DESC LIMIT 1`,
    ofEntrant.slice(1),
  );
  // Nothing is known of what comes after this event in line, so it ends the new list too, even once voided.
  const end = earlier?.isComplete === false ? earlier.events.at(-1)!.number : 0;
  const conditions: (typeof ofEntrant)[] = [
    ofEntrant,
    ['occurred_at >= ? AND occurred_at < ?', bounds.from, bounds.to],
    ['(NOT voided OR number = ?)', end],
  ];
  if (bounds.segment !== undefined)
    conditions.push([`LOCATE(CONCAT('\\n', ?, '\\n'), CONCAT('\\n', segments, '\\n')) > 0`, bounds.segment]);
  if (earlier) {
    const numbers = [end, ...earlier.events.map(({ number }) => number)];
    conditions.push(['(number > ? OR number IN (?))', earlier.lastNumber, numbers]);
  }
  // The inner query sorts numbers alone, so that the best of millions are kept in the sort buffer.
  const rows = await sql.query<
    Omit<ShortlistedEvent, 'segments' | 'voided'> & { segments: string; voided: number }
  >(
    `SELECT number, value, subscore, occurred_at AS occurredAt, segments, voided FROM (
       SELECT board, number FROM score_events ${earlier ? 'FORCE INDEX (by_entrant)' : ''}
       WHERE ${conditions.map(([text]) => text).join(' AND ')}
       ORDER BY ${settingEventFirst(board)} LIMIT ${SHORTLIST_SIZE}
     ) best JOIN score_events USING (board, number) ORDER BY ${settingEventFirst(board)}`,
    conditions.flatMap(([, ...parameters]) => parameters),
  );
  const endIndex = rows.findIndex(({ number }) => number === end);
  // Without its end, which may have been pruned, the earlier list no longer shows how far it can be trusted.
  if (end > 0 && endIndex < 0 && (await findEvents(sql, board, [end])).length === 0)
    return readShortlist(sql, bounds);
  return {
    bounds,
    events: (endIndex < 0 ? rows : rows.slice(0, endIndex + 1)).map((row) => {
      return { ...row, segments: LINES.from(row.segments), voided: row.voided === 1 };
    }),
    isComplete: endIndex < 0 && rows.length < SHORTLIST_SIZE,
    lastNumber: newest?.number ?? 0,
  };
}

/** The rule of `withEvent` as an ORDER BY, whose first row is the event that sets the standing. */
export function settingEventFirst(board: Board): string {
  if (board.aggregation === 'LATEST') return 'occurred_at DESC, number DESC';
  if (board.aggregation === 'BEST') return `${orderByPair(board, 'value')}, occurred_at, number`;
  const isZero = board.subscoreOrder ? '(value = 0 AND subscore = 0)' : 'value = 0';
  return `${isZero}, IF(${isZero}, occurred_at, -occurred_at), IF(${isZero}, number, -number)`;
}

async function find(
  sql: Sql,
  board: Board,
  where: FindOptionsWhere<ScoreEventEntity>,
  options?: FindManyOptions<ScoreEventEntity>,
): Promise<ScoreEvent[]> {
  const events = await sql.withEntities((manager) =>
    manager.find(ScoreEventEntity, { ...options, where: { ...where, boardSerial: board.serial } }),
  );
  return events.map((event) => Object.assign(event, { board }));
}
