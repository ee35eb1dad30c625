import type DataLoader from 'dataloader';
import { In, MoreThan } from 'typeorm';
import type { AuditEntry } from '../access/audit/audit';
import type { Actions } from '../limits/actions';
import { batchLoader } from '../platform/async';
import { checkCount, checkId, MAX_BATCH } from '../platform/checks';
import { indexBy } from '../platform/collections';
import { badInput } from '../platform/errors';
import type { Sql } from '../platform/sql';
import { BlockEntity } from './block.entity';
import { FollowCountsEntity } from './follow-counts.entity';
import { FollowRequestEntity } from './follow-request.entity';
import { FollowEntity } from './follow.entity';
import type { LinkAction } from './link-batch';
import type { LinkWriter } from './link-writer';
import { linkLoader, type Link, type Pair } from './links';
import type { Profile } from './profile';
import type { Users } from './users';

const NO_COUNTS = {
  followers: 0,
  following: 0,
  blocked: 0,
  requests: 0,
  requested: 0,
  bannedFollowing: 0,
  followersVersion: 0,
};
/** Other callers' writes come in between the steps. */
const LINKS_PER_STEP = 250;

const REQUESTS_RECEIVED = { entity: FollowRequestEntity, own: 'to', order: 'number' } as const;
/**
 * Every way in which a link can name a user, each with the order of an index that finds those links. Requests come
 * first, so that one which turns into a follow meanwhile is not missed.
 */
const SIDES = [
  { entity: FollowRequestEntity, own: 'from', order: 'to' },
  REQUESTS_RECEIVED,
  { entity: FollowEntity, own: 'from', order: 'to' },
  { entity: BlockEntity, own: 'from', order: 'to' },
  { entity: BlockEntity, own: 'to', order: 'from' },
  { entity: FollowEntity, own: 'to', order: 'number' },
] as const;

export interface Follow {
  followerId: string;
  followeeId: string;
}

/** Changes follows, requests and blocks, and answers from MySQL what is too large or too rare to cache. */
export class Follows {
  private readonly countLoader: DataLoader<string, FollowCountsEntity>;
  private readonly followLoader: DataLoader<Pair, boolean>;
  private readonly requestLoader: DataLoader<Pair, boolean>;

  constructor(
    private readonly writer: LinkWriter,
    private readonly users: Users,
    private readonly sql: Sql,
    private readonly actions: Actions,
  ) {
    this.countLoader = batchLoader(async (ids) => {
      const rows = await sql.withEntities((manager) =>
        manager.findBy(FollowCountsEntity, { userId: In(ids) }),
      );
      const counts = indexBy(rows, ({ userId }) => userId);
      return ids.map((id) => counts.get(id) ?? { userId: id, ...NO_COUNTS });
    });
    this.followLoader = linkLoader(sql, FollowEntity);
    this.requestLoader = linkLoader(sql, FollowRequestEntity);
  }

  /** Changes a link of the caller's, `from`. Returns the other user. */
  async change({ action, from, to }: Pair & { action: LinkAction }): Promise<Profile> {
    checkId('userId', to);
    if (from === to && (action === 'follow' || action === 'block'))
      throw badInput('userId', `you cannot ${action} yourself.`);
    const other = await this.users.require(to);
    if (action === 'follow') await this.actions.countFollow(from);
    await this.writer.write(action, [{ from, to }]);
    return other;
  }

  /** The same for a link that leads to the caller, `to`. */
  async changeIncoming({ action, from, to }: Pair & { action: LinkAction }): Promise<Profile> {
    checkId('userId', from);
    const other = await this.users.require(from);
    await this.writer.write(action, [{ from, to }]);
    return other;
  }

  /** All or none, with no approval and no rate limit. Returns how many were new. */
  addAll(follows: Follow[], audit?: AuditEntry): Promise<number> {
    return this.writer.write('add', checkFollows(follows), audit);
  }

  /** Withdraws requests too. Returns how many ended. */
  removeAll(follows: Follow[], audit?: AuditEntry): Promise<number> {
    return this.writer.write('unfollow', checkFollows(follows), audit);
  }

  /**
   * Carries a committed ban, unban or erasure to all of a user's links. One pass is enough, since a link made
   * meanwhile starts out right. Each step reads the users under the stream's lock, so it is safe to repeat.
   */
  async syncLinks(userId: string, signal: AbortSignal): Promise<void> {
    for (const side of SIDES) await this.syncSide(side, userId, signal);
  }

  /** The same for the requests to a user who has turned public, which accepts them. */
  syncRequests(userId: string, signal: AbortSignal): Promise<void> {
    return this.syncSide(REQUESTS_RECEIVED, userId, signal);
  }

  counts(userId: string): Promise<FollowCountsEntity> {
    return this.countLoader.load(userId);
  }

  isRequestedBy(userId: string, follower: string): Promise<boolean> {
    return this.requestLoader.load({ from: follower, to: userId });
  }

  isFollowedBy(userId: string, follower: string): Promise<boolean> {
    return this.followLoader.load({ from: follower, to: userId });
  }

  private async syncSide(
    { entity, own, order }: (typeof SIDES)[number],
    userId: string,
    signal: AbortSignal,
  ): Promise<void> {
    for (let after: string | number | undefined = order === 'number' ? 0 : ''; after !== undefined;) {
      signal.throwIfAborted();
      const where = { [own]: userId, [order]: MoreThan(after) };
      const links: Link[] = await this.sql.withEntities((manager) =>
        manager.find<Link>(entity, {
          select: { from: true, to: true, [order]: true },
          where,
          order: { [order]: 'ASC' },
          take: LINKS_PER_STEP,
        }),
      );
      await this.writer.write('sync', links);
      after = links[LINKS_PER_STEP - 1]?.[order];
    }
  }
}

function checkFollows(follows: Follow[]): Pair[] {
  checkCount('follows', follows, MAX_BATCH);
  return follows.map(({ followerId: from, followeeId: to }, index) => {
    checkId(`follows[${index}].followerId`, from);
    checkId(`follows[${index}].followeeId`, to);
    if (from === to) throw badInput(`follows[${index}]`, 'a user cannot follow themselves.');
    return { from, to };
  });
}
