import type DataLoader from 'dataloader';
import { batchLoader } from '../platform/async';
import { groupBy } from '../platform/collections';
import type { Database } from '../platform/database';
import type { Follows } from './follows';

/** A user's followers at one moment. No other set of followers has both the same. */
export interface FollowersSeen {
  count: number;
  /** The number of the newest follow, or 0. */
  newest: number;
}

/** `common` is those whom both the owner and the viewer follow. */
export type UserList =
  | { kind: 'followers'; owner: string; seen?: FollowersSeen }
  | { kind: 'following' | 'mutuals' | 'blocked'; owner: string }
  | { kind: 'common'; owner: string; viewer: string };

export interface ListedUser {
  id: string;
  /** Rises with each follow or block, so it orders the list and serves as its cursor. */
  number: number;
}

interface Statement {
  text: string;
  parameters: unknown[];
}

/** Joins start from one user's follows, of which there are at most 5,000. */
const SOURCES: Record<UserList['kind'], { member: string; from: string }> = {
  followers: { member: 'l.follower', from: 'user_follows l FORCE INDEX (by_followee) WHERE l.followee = ?' },
  following: { member: 'l.followee', from: 'user_follows l FORCE INDEX (by_follower) WHERE l.follower = ?' },
  blocked: { member: 'l.blocked', from: 'user_blocks l FORCE INDEX (by_blocker) WHERE l.blocker = ?' },
  mutuals: {
    member: 'l.followee',
    from: `user_follows l FORCE INDEX (by_follower) STRAIGHT_JOIN user_follows o FORCE INDEX (PRIMARY)
           ON o.follower = l.followee AND o.followee = l.follower WHERE l.follower = ?`,
  },
  common: {
    member: 'l.followee',
    from: `user_follows l FORCE INDEX (by_follower) STRAIGHT_JOIN user_follows o FORCE INDEX (PRIMARY)
           ON o.follower = ? AND o.followee = l.followee WHERE l.follower = ?`,
  },
};

/** Pages lists of users from MySQL, newest first. The lists of a whole page of users share one query. */
export class UserLists {
  private readonly statements: DataLoader<Statement, ListedUser[]>;

  constructor(
    database: Database,
    private readonly follows: Follows,
  ) {
    this.statements = batchLoader(async (statements) => {
      const rows = await database.query<ListedUser & { part: number }>(
        statements.map(({ text }, part) => `(SELECT ${part} AS part, ${text})`).join(' UNION ALL '),
        statements.flatMap(({ parameters }) => parameters),
      );
      const byPart = groupBy(
        rows.sort((a, b) => b.number - a.number),
        (row) => row.part,
      );
      return statements.map((_, part) => byPart.get(part) ?? []);
    }, 100);
  }

  page(list: UserList, before: number | undefined, limit: number): Promise<ListedUser[]> {
    const { member, from } = SOURCES[list.kind];
    const newest = (list.kind === 'followers' ? list.seen?.newest : undefined) ?? Infinity;
    return this.statements.load({
      text: `${member} AS id, l.number FROM ${from} AND l.number < ? ORDER BY l.number DESC LIMIT ?`,
      parameters: [...parametersOf(list), Math.min(before ?? Number.MAX_SAFE_INTEGER, newest + 1), limit],
    });
  }

  async count(list: UserList): Promise<number> {
    if (list.kind === 'followers' && list.seen) return list.seen.count;
    if (list.kind !== 'mutuals' && list.kind !== 'common')
      return (await this.follows.counts(list.owner))[list.kind];
    const [row] = await this.statements.load({
      text: `NULL AS id, COUNT(*) AS number FROM ${SOURCES[list.kind].from}`,
      parameters: parametersOf(list),
    });
    return row!.number;
  }
}

function parametersOf(list: UserList): string[] {
  return list.kind === 'common' ? [list.viewer, list.owner] : [list.owner];
}
