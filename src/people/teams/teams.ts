import { In } from 'typeorm';
import type { AuditEntry } from '../../access/audit/audit';
import type { Dependency } from '../../access/context';
import { EntrantCatalog } from '../../entrants/catalog';
import type { Jobs } from '../../jobs/jobs';
import { andThen, type MaybePromise } from '../../platform/async';
import { checkCount, checkId, MAX_BATCH } from '../../platform/checks';
import { groupBy } from '../../platform/collections';
import { AppError, notFound } from '../../platform/errors';
import type { Sql } from '../../platform/sql';
import { Cache } from '../../streams/cache';
import type { Streams } from '../../streams/streams';
import type { Transaction } from '../../streams/transaction';
import { isLink, type PeopleChange, type PeopleStream } from '../people-stream';
import { selectProfile, type Profile } from '../profile';
import { saveUsers } from '../save-users';
import { MembershipEntity } from './membership.entity';

const MAX_MEMBERS = 5000;
const CACHE_BYTES = 64 * 2 ** 20;

export interface Membership {
  userId: string;
  /** Null for a user who is in no team. */
  teamId: string | null;
}

/**
 * Teams and their members. A change of membership holds two streams: it is logged as a change of the user on the
 * people's, and of the teams that they leave and join on the teams'.
 */
export class Teams {
  readonly catalog: EntrantCatalog;
  private readonly byUser: Cache<PeopleChange, Membership>;
  private readonly byTeam: Cache<string, string[]>;

  constructor(
    private readonly people: PeopleStream,
    database: Sql,
    private readonly streams: Streams,
    jobs: Jobs,
  ) {
    this.catalog = new EntrantCatalog('team', database, streams, jobs);
    this.byUser = new Cache(people, {
      async load(ids) {
        const teamIds = await selectTeamIds(database, ids);
        return new Map(ids.map((userId) => [userId, { userId, teamId: teamIds.get(userId) ?? null }]));
      },
      idOf: (change) => (isLink(change) ? undefined : change.profile),
      maxBytes: CACHE_BYTES,
      bytesOf: ({ userId, teamId }) => 150 + userId.length + (teamId?.length ?? 0),
    });
    this.byTeam = new Cache<string, string[]>(this.catalog.stream, {
      load: (ids) => selectMembers(database, ids),
      idOf: (id) => id,
      maxBytes: CACHE_BYTES,
      bytesOf: (members) => members.reduce((bytes, id) => bytes + 30 + id.length, 100),
    });
  }

  /** It is at most a second behind another node's write. */
  membershipOf(userId: string): MaybePromise<Membership> {
    return andThen(this.byUser.get(userId), (membership) => membership!);
  }

  dependency(membership: Membership): Dependency {
    return this.byUser.dependency(membership.userId, membership);
  }

  /** Reflects every acknowledged write. */
  async teamIdOf(userId: string): Promise<string | null> {
    await this.people.syncAcknowledged();
    return (await this.membershipOf(userId)).teamId;
  }

  /** Banned ones too. Reflects every acknowledged write. */
  async membersOf(teamId: string): Promise<readonly string[]> {
    await this.catalog.stream.syncAcknowledged();
    return (await this.byTeam.get(teamId)) ?? [];
  }

  /** All or none. A new user is created, and of two memberships of one user the later holds. */
  async setMemberships(
    given: readonly { userId: string; teamId?: string | null }[],
    audit?: AuditEntry,
  ): Promise<Profile[]> {
    checkCount('memberships', given, MAX_BATCH);
    const wanted = new Map<string, string | null>();
    for (const [index, { userId, teamId = null }] of given.entries()) {
      checkId(`memberships[${index}].userId`, userId);
      if (teamId !== null) checkId(`memberships[${index}].teamId`, teamId);
      wanted.set(userId, teamId);
    }
    if (wanted.size === 0) return [];
    return this.transact(async (transaction) => {
      const [saved] = await saveUsers(transaction.on(this.people), [
        given.map(({ userId }) => ({ id: userId })),
      ]);
      if (saved instanceof AppError) throw saved;
      const teamIds = [...new Set(wanted.values())].filter((id) => id !== null);
      const teams = await this.catalog.select(transaction.sql, teamIds);
      const unknown = teamIds.find((id) => !teams.has(id));
      if (unknown !== undefined) throw notFound('team', unknown);
      await this.move(transaction, wanted);
      await checkSizes(transaction.sql, teamIds);
      audit?.record(transaction.sql);
      return saved!.map(({ profile }) => profile);
    });
  }

  delete(teamId: string, audit?: AuditEntry): Promise<void> {
    return this.catalog.delete(teamId, audit, {
      streams: [this.people],
      write: async (transaction) => {
        const members = (await selectMembers(transaction.sql, [teamId])).get(teamId) ?? [];
        await transaction.sql.withEntities((manager) => manager.delete(MembershipEntity, { teamId }));
        for (const profile of members) transaction.on(this.people).emit({ profile });
      },
    });
  }

  eraseUser(userId: string): Promise<void> {
    return this.transact(async (transaction) => {
      // A late copy of the erasure must not touch a newcomer who has the same id.
      if ((await selectProfile(transaction.sql, userId))?.erasing)
        await this.move(transaction, new Map([[userId, null]]));
    });
  }

  private transact<Result>(work: (transaction: Transaction<string>) => Promise<Result>): Promise<Result> {
    return this.streams.committer.transact([this.catalog.stream, this.people], work);
  }

  private async move(transaction: Transaction<string>, wanted: Map<string, string | null>): Promise<void> {
    const { sql, emit, nextNumber } = transaction;
    const before = await selectTeamIds(sql, [...wanted.keys()]);
    const moves = [...wanted].filter(([userId, teamId]) => (before.get(userId) ?? null) !== teamId);
    if (moves.length === 0) return;
    const joins = moves.flatMap(([userId, teamId]) =>
      teamId === null ? [] : [{ userId, teamId, number: nextNumber() }],
    );
    await sql.withEntities(async (manager) => {
      await manager.delete(MembershipEntity, { userId: In(moves.map(([userId]) => userId)) });
      if (joins.length > 0) await manager.insert(MembershipEntity, joins);
    });
    for (const [profile] of moves) transaction.on(this.people).emit({ profile });
    for (const teamId of new Set(moves.flatMap(([userId, to]) => [before.get(userId), to])))
      if (teamId != null) emit(teamId);
  }
}

async function selectTeamIds(sql: Sql, userIds: readonly string[]): Promise<Map<string, string>> {
  const rows = await sql.withEntities((manager) => manager.findBy(MembershipEntity, { userId: In(userIds) }));
  return new Map(rows.map(({ userId, teamId }) => [userId, teamId]));
}

/** It is raw SQL, as an entity for each of thousands of rows would cost more than the row. */
async function selectMembers(sql: Sql, teamIds: readonly string[]): Promise<Map<string, string[]>> {
  const rows = await sql.query<{ teamId: string; userId: string }>(
    'SELECT team_id AS teamId, user_id AS userId FROM memberships WHERE team_id IN (?) ORDER BY team_id, number',
    [teamIds],
  );
  const byTeam = groupBy(rows, ({ teamId }) => teamId);
  return new Map(teamIds.map((id) => [id, byTeam.get(id)?.map(({ userId }) => userId) ?? []]));
}

async function checkSizes(sql: Sql, teamIds: string[]): Promise<void> {
  if (teamIds.length === 0) return;
  const [full] = await sql.query<{ id: string }>(
    'SELECT team_id AS id FROM memberships WHERE team_id IN (?) GROUP BY team_id HAVING COUNT(*) > ? LIMIT 1',
    [teamIds, MAX_MEMBERS],
  );
  if (!full) return;
  const cause = `the team ${JSON.stringify(full.id)} would have more than ${MAX_MEMBERS} members.`;
  throw new AppError('CONFLICT', `memberships: ${cause}`);
}
