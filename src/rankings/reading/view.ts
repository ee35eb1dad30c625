import { chunksOf } from '../../platform/collections';
import type { Ranking } from '../ranking';
import type { Stretch } from '../standings/move';
import { comparePlaces, flip, TIE_LENGTH, type Place } from '../standings/place';
import type { Footprint } from './footprints';
import type { Query, Reader } from './reader';

const USERS_PER_QUERY = 250;

export interface Entry {
  view: View;
  userId: string;
  rank: number;
  score: number;
  place: Place;
  total: number;
}

/** Consecutive entries. */
export interface Slice {
  entries: Entry[];
  /** The index of the first, from 0. */
  start: number;
  total: number;
  sequence: number;
  /** Where a move may change it. */
  stretch: Stretch;
}

export type SliceQuery = Exclude<Query, ['users', string[]]>;

interface Placed {
  userId: string;
  place: Place;
}

/** A ranking as one audience sees it. */
export abstract class View {
  /** Set while the response may be cached. */
  footprint?: Footprint;
  /** Set if a caller chose the period, and so pays for loading it. */
  payer?: string;

  constructor(readonly ranking: Ranking) {}

  abstract slice(query: SliceQuery): Promise<Slice>;

  /** Who is in it; undefined means everyone. */
  abstract members(): Promise<ReadonlySet<string>> | undefined;

  async total(): Promise<number> {
    return (await this.slice(['slice', 0, 0])).total;
  }

  async entryOf(userId: string): Promise<Entry | null> {
    return (await this.slice(['around', userId, 0, 1])).entries[0] ?? null;
  }

  /** `before` is how many rank before the first, which is fewer than `start` if it shares its rank. */
  protected toEntries(rows: Placed[], start: number, before: number, total: number): Entry[] {
    const { board } = this.ranking;
    let rank = before + 1;
    return rows.map(({ userId, place }, index) => {
      if (index > 0 && !(board.ties === 'SHARED' && place[0] === rows[index - 1]!.place[0]))
        rank = start + index + 1;
      return { view: this, userId, rank, score: flip(board, place[0]), place, total };
    });
  }
}

export class WholeView extends View {
  constructor(
    ranking: Ranking,
    private readonly reader: Reader,
  ) {
    super(ranking);
  }

  async slice(query: SliceQuery): Promise<Slice> {
    const { text, total, sequence } = await this.reader.read(this.ranking, query, this.payer);
    const { start, before, rows } = parse(text);
    const stretch = stretchOfRows(rows, query);
    if (countOf(query) > 0) this.footprint?.addEntries(sequence, stretch);
    else this.footprint?.addTotal(sequence);
    return { entries: this.toEntries(rows, start, before, total), start, total, sequence, stretch };
  }

  members(): undefined {
    return undefined;
  }
}

/** A user and those they follow, who are few enough to read whole and to rank here. */
export class FriendsView extends View {
  private memberIds?: Promise<Set<string>>;
  private sorted?: Promise<{ rows: Placed[]; sequence: number }>;

  constructor(
    ranking: Ranking,
    private readonly reader: Reader,
    private readonly findMembers: () => Promise<string[]>,
  ) {
    super(ranking);
  }

  async slice(query: SliceQuery): Promise<Slice> {
    const { rows, sequence } = await (this.sorted ??= this.readAll());
    const [start, count] = bounds(rows, query);
    const page = rows.slice(start, start + count);
    const sharesRank = this.ranking.board.ties === 'SHARED' && page.length > 0;
    const before = sharesRank ? rows.findIndex(({ place }) => place[0] === page[0]!.place[0]) : start;
    return {
      entries: this.toEntries(page, start, before, rows.length),
      start,
      total: rows.length,
      sequence,
      stretch: stretchOfRows(page, query),
    };
  }

  members(): Promise<Set<string>> {
    return (this.memberIds ??= this.findMembers().then((ids) => new Set(ids)));
  }

  private async readAll(): Promise<{ rows: Placed[]; sequence: number }> {
    const rows: Placed[] = [];
    let sequence = Infinity;
    // One after another, so that other callers' reads come in between.
    for (const ids of chunksOf([...(await this.members())], USERS_PER_QUERY)) {
      const answer = await this.reader.read(this.ranking, ['users', ids], this.payer);
      // Sorted in parts, so that the last sort only merges and holds up the event loop less.
      rows.push(...parse(answer.text).rows.sort(byPlace));
      sequence = Math.min(sequence, answer.sequence);
    }
    return { rows: rows.sort(byPlace), sequence };
  }
}

function byPlace(a: Placed, b: Placed): number {
  return comparePlaces(a.place, b.place);
}

function countOf(query: SliceQuery): number {
  return query[0] === 'slice' ? query[2] : query[3];
}

/** A slice that is not full also changes when anyone comes in below it. */
function stretchOfRows(rows: Placed[], query: SliceQuery): Stretch {
  const low = query[0] === 'after' ? Number(query[1]) : (rows[0]?.place[0] ?? -Infinity);
  return [low, rows[countOf(query) - 1]?.place[0] ?? Infinity];
}

/** What read.lua does for a whole ranking. */
function bounds(rows: Placed[], query: SliceQuery): [start: number, count: number] {
  if (query[0] === 'slice') return [query[1], query[2]];
  if (query[0] === 'after') {
    const cursor: Place = [Number(query[1]), query[2]];
    return [rows.findLastIndex(({ place }) => comparePlaces(place, cursor) <= 0) + 1, query[3]];
  }
  const [, userId, above, count] = query;
  const index = rows.findIndex((row) => row.userId === userId);
  return index === -1 ? [0, 0] : [Math.max(0, Math.min(index - above, rows.length - count)), count];
}

function parse(text: string): { start: number; before: number; rows: Placed[] } {
  const lines = text.split('\n');
  const rows: Placed[] = [];
  for (let index = 2; index < lines.length; index += 2) {
    const member = lines[index]!;
    rows.push({
      userId: member.slice(TIE_LENGTH),
      place: [Number(lines[index + 1]), member.slice(0, TIE_LENGTH)],
    });
  }
  return { start: Number(lines[0]), before: Number(lines[1]), rows };
}
