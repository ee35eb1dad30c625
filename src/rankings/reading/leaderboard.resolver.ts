import { Arg, Args, Ctx, FieldResolver, Float, ID, Int, Query, Resolver, Root } from 'type-graphql';
import type { Context, Dependency } from '../../graphql/context';
import { Repeatable } from '../../graphql/decorators';
import { MAX_PAGE_SIZE } from '../../graphql/paging';
import { Period } from '../../graphql/period';
import { DateTime, JSONObject } from '../../graphql/scalars';
import type { Profile } from '../../people/profile';
import { User } from '../../people/user.types';
import type { Users } from '../../people/users';
import { andThen, type MaybePromise } from '../../platform/async';
import { checkId, checkRange, type JsonObject } from '../../platform/checks';
import type { Clock } from '../../platform/clock';
import { checkReadable, type Board } from '../boards/board';
import { BoardType } from '../boards/board.types';
import type { Boards } from '../boards/boards';
import { turnOf } from '../ranking';
import type { Scores } from '../scores/scores';
import { eventOf, reachedAtOf } from '../standings/place';
import type { Footprints } from './footprints';
import { EntryType, LeaderboardArgs, LeaderboardType, viewerOf } from './leaderboard.types';
import { cursorOf, type Leaderboard, type Leaderboards } from './leaderboards';
import type { Entry } from './view';

const nullable = true;

@Resolver(() => LeaderboardType)
export class LeaderboardResolver {
  constructor(
    private readonly boards: Boards,
    private readonly leaderboards: Leaderboards,
    private readonly footprints: Footprints,
    private readonly clock: Clock,
  ) {}

  @Query(() => LeaderboardType, {
    description: 'One page of a ranking. Anonymous callers may read public boards only; users may read all.',
  })
  @Repeatable()
  leaderboard(
    @Args(() => LeaderboardArgs) args: LeaderboardArgs,
    @Ctx() context: Context,
  ): MaybePromise<Leaderboard> {
    return andThen(this.boards.require(args.board), (board) => {
      checkReadable(board, context.kind);
      const leaderboard = this.leaderboards.page(board, args, viewerOf(args, context));
      if (args.at != null) leaderboard.view.payer = context.payer;
      if (context.dependencies) this.depend(leaderboard, context.dependencies);
      return leaderboard;
    });
  }

  @FieldResolver(() => ID, {
    description:
      "Made from the arguments, not the period key, so that a client's cache joins a query to its subscription.",
  })
  @Repeatable()
  id(@Root() { view, request }: Leaderboard): string {
    const { period, among, page, pageSize, segment, at, after } = request;
    return [view.ranking.board.id, period, among, page, pageSize, segment, at, after]
      .map((part) => encodeURIComponent(part ?? ''))
      .join(':');
  }

  @FieldResolver(() => BoardType)
  @Repeatable()
  board(@Root() { view }: Leaderboard): Board {
    return view.ranking.board;
  }

  @FieldResolver(() => Period)
  @Repeatable()
  period(@Root() { view }: Leaderboard): Period {
    return view.ranking.period;
  }

  @FieldResolver(() => String, { description: '2027-01-01 (DAY and HOT), 2026-W53, 2027-01, 2027 or all.' })
  @Repeatable()
  key(@Root() { view }: Leaderboard): string {
    return view.ranking.key;
  }

  @FieldResolver(() => DateTime, { nullable })
  @Repeatable()
  startsAt(@Root() { view }: Leaderboard): number | null {
    return view.ranking.startsAt;
  }

  @FieldResolver(() => DateTime, { nullable, description: 'Exclusive.' })
  @Repeatable()
  endsAt(@Root() { view }: Leaderboard): number | null {
    return view.ranking.endsAt;
  }

  @FieldResolver(() => Int)
  @Repeatable()
  total(@Root() { view }: Leaderboard): Promise<number> {
    return view.total();
  }

  @FieldResolver(() => [EntryType])
  @Repeatable()
  async entries(@Root() leaderboard: Leaderboard): Promise<Entry[]> {
    return (await leaderboard.page()).entries;
  }

  @FieldResolver(() => Boolean)
  @Repeatable()
  async hasNextPage(@Root() leaderboard: Leaderboard): Promise<boolean> {
    const { start, entries, total, sequence } = await leaderboard.page();
    leaderboard.view.footprint?.addTotal(sequence);
    return start + entries.length < total;
  }

  @FieldResolver(() => String, { nullable })
  @Repeatable()
  async endCursor(@Root() leaderboard: Leaderboard): Promise<string | undefined> {
    const last = (await leaderboard.page()).entries.at(-1);
    return last && cursorOf(last);
  }

  @FieldResolver(() => EntryType, {
    nullable,
    description: 'Null where the caller is not a user or has no score here.',
  })
  me(@Root() { view }: Leaderboard, @Ctx() { userId }: Context): MaybePromise<Entry | null> {
    return userId === undefined ? null : view.entryOf(userId);
  }

  @FieldResolver(() => EntryType, { nullable })
  entry(@Root() { view }: Leaderboard, @Arg('userId', () => ID) userId: string): Promise<Entry | null> {
    checkId('userId', userId);
    return view.entryOf(userId);
  }

  @FieldResolver(() => [EntryType], {
    description:
      'The entries around a user (the caller if omitted), kept full at the top and bottom; an even size has one more below. Empty if unranked.',
  })
  async around(
    @Root() { view }: Leaderboard,
    @Arg('userId', () => ID, { nullable }) given: string | null | undefined,
    @Arg('size', () => Int, { defaultValue: 11 }) size: number,
    @Ctx() context: Context,
  ): Promise<Entry[]> {
    checkRange('size', size, 1, MAX_PAGE_SIZE);
    if (given != null) checkId('userId', given);
    const userId = given ?? context.userId;
    if (userId === undefined) return [];
    return (await view.slice(['around', userId, Math.floor((size - 1) / 2), size])).entries;
  }

  private depend({ view, request }: Leaderboard, dependencies: Dependency[]): void {
    const { ranking } = view;
    const turnsAt = request.at == null ? turnOf(ranking) : Infinity;
    const footprint = (view.footprint = this.footprints.begin(ranking));
    dependencies.push(
      () => this.clock.now() < turnsAt,
      this.boards.dependency(ranking.board),
      () => footprint.holds(),
    );
  }
}

@Resolver(() => EntryType)
export class EntryResolver {
  constructor(
    private readonly users: Users,
    private readonly scores: Scores,
  ) {}

  @FieldResolver(() => User)
  @Repeatable()
  user(@Root() { userId }: Entry, @Ctx() { dependencies }: Context): MaybePromise<Profile> {
    if (!dependencies) return this.users.shown(userId);
    return andThen(this.users.shown(userId), (profile) => {
      dependencies.push(this.users.dependency(profile));
      return profile;
    });
  }

  @FieldResolver(() => DateTime)
  @Repeatable()
  reachedAt(@Root() { place }: Entry): number {
    return reachedAtOf(place);
  }

  @FieldResolver(() => Float, { description: '100 × rank / total.' })
  @Repeatable()
  topPercent(@Root() { view, rank, total }: Entry): number {
    // The sequence was noted with the entry itself.
    view.footprint?.addTotal(Infinity);
    return (100 * rank) / total;
  }

  @FieldResolver(() => JSONObject, {
    nullable,
    description: 'Of the event that set this score: a car, a replay.',
  })
  @Repeatable()
  metadata(@Root() { view, place }: Entry): Promise<JsonObject | null> {
    return this.scores.metadataOf(view.ranking.board, eventOf(place));
  }
}
