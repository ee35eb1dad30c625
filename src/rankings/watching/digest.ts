import { isLink, type PeopleChange } from '../../people/people-stream';
import { groupBy } from '../../platform/collections';
import { partitionPoint } from '../../platform/sorted';
import { stretchOf, type Move } from '../standings/move';

export type BoardNews = { moves: Move[] } | { people: PeopleChange[] };

/** A tick's moves in one ranking. */
class Stir {
  readonly users: Set<string>;
  /** The union of the stretches of keys that were moved across, as sorted, separate ranges. */
  private readonly lows: number[] = [];
  private readonly highs: number[] = [];

  constructor(moves: Move[]) {
    this.users = new Set(moves.map(([, userId]) => userId));
    for (const [low, high] of moves.map(stretchOf).sort((a, b) => a[0] - b[0])) {
      const last = this.highs.length - 1;
      if (last >= 0 && low <= this.highs[last]!) {
        this.highs[last] = Math.max(this.highs[last]!, high);
      } else {
        this.lows.push(low);
        this.highs.push(high);
      }
    }
  }

  reaches(low: number, high: number): boolean {
    const start = partitionPoint(this.highs, (end) => end < low);
    return start < this.lows.length && this.lows[start]! <= high;
  }

  involves(members: ReadonlySet<string>): boolean {
    const [few, many] = members.size < this.users.size ? [members, this.users] : [this.users, members];
    for (const userId of few) if (many.has(userId)) return true;
    return false;
  }
}

/** What one tick brought to a board's watchers. */
export class Digest {
  readonly hasPeopleChanges: boolean;
  /** Users who followed, unfollowed, or had that done to them. */
  readonly relinked: Set<string>;
  private readonly moves: Map<string, Move[]>;
  private readonly stirs = new Map<string, Stir>();

  constructor(news: BoardNews[]) {
    const people = news.flatMap((item) => ('people' in item ? item.people : []));
    this.hasPeopleChanges = people.length > 0;
    this.relinked = new Set(people.filter(isLink).flatMap(({ from, to }) => [from, to]));
    this.moves = groupBy(
      news.flatMap((item) => ('moves' in item ? item.moves : [])),
      ([ranking]) => ranking,
    );
  }

  /** Worked out only for the rankings that somebody watches. */
  stirOf(ranking: string): Stir | undefined {
    let stir = this.stirs.get(ranking);
    const moves = stir ? undefined : this.moves.get(ranking);
    if (moves) this.stirs.set(ranking, (stir = new Stir(moves)));
    return stir;
  }
}
