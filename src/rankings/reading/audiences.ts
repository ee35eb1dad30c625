// An audience is a bounded list of entrants, who are ranked among themselves by their entries in the ranking of
// everyone. It has no standings of its own, so a new one needs only a name, its members, and when they change.
import { once, range } from 'es-toolkit';
import type { CallerId } from '../../access/caller';
import type { Dependency } from '../../access/context';
import type { OnShow } from '../../live/subjects';
import type { Watchers } from '../../live/watchers';
import type { People } from '../../people/people';
import { isLink } from '../../people/people-stream';
import type { MaybePromise } from '../../platform/async';
import { badInput } from '../../platform/errors';
import { Area } from '../../platform/geo/area';
import { boundsAround } from '../../platform/geo/bounds';
import { checkLocation, type Location } from '../../platform/geo/sphere';
import type { Circles } from '../../stores/search/circles';
import type { League } from '../leagues/league';
import type { Rosters } from '../leagues/rosters';
import { leaguePeriodsOf } from '../leagues/rules';
import type { Audience } from '../model/audience';
import { kindOf, type Ranked } from '../model/entrants';
import type { Ranking } from '../model/ranking';

const MAX_STORES = 5000;

/** Kinds of subject: a user's follows, which team a user is in, a team's members, and the stores in a degree of latitude. */
const FOLLOWS = 'follows';
const MEMBERSHIP = 'membership';
const MEMBERS = 'members';
const LATITUDE = 'latitude';

export interface AudienceRequest {
  among: Audience;
  near?: Location | null;
  radiusMeters?: number | null;
  /** For LEAGUE: a league's id, in place of the viewer's own. */
  league?: string | null;
}

/** Who asks for a view. */
export interface Requester {
  /** Pays for any load. This has no bearing on the result. */
  caller: CallerId;
  /** The user whose audience is asked for. It is needed unless that is EVERYONE or a league named by id. */
  viewer?: string;
  /** Given when the result may be cached. */
  dependencies?: Dependency[];
  /** Given for a watcher's read. */
  dependOn?: OnShow;
}

export interface Members {
  /** Tells it from the ranking's other audiences, for one caller. */
  name: string;
  /** Undefined for everyone. */
  list: (() => Promise<string[]>) | undefined;
  /** Set for LEAGUE. It gives null until the viewer has a seat. */
  league?: () => Promise<League | null>;
}

export class Audiences {
  constructor(
    private readonly people: People,
    private readonly circles: Circles,
    private readonly rosters: Rosters,
    watchers: Watchers,
  ) {
    people.stream.listen({
      changed(changes) {
        for (const change of changes) {
          if (isLink(change)) watchers.changed(FOLLOWS, [change.from, change.to], 'now');
          else watchers.changed(MEMBERSHIP, [change.profile], 'now');
        }
      },
      reset: () => [FOLLOWS, MEMBERSHIP].forEach((kind) => watchers.reset(kind)),
    });
    people.teams.catalog.stream.listen({
      changed: (ids) => watchers.changed(MEMBERS, ids, 'now'),
      reset: () => watchers.reset(MEMBERS),
    });
    circles.listen(
      (locations) => {
        const degrees = new Set(locations.map(({ latitude }) => String(Math.floor(latitude))));
        watchers.changed(LATITUDE, [...degrees], 'soon');
      },
      () => watchers.reset(LATITUDE),
    );
  }

  /** Checks that the ranking has such an audience. Nothing is read until `list` is called. */
  of(
    ranking: Ranking,
    { among, near, radiusMeters, league }: AudienceRequest,
    requester: Requester,
  ): Members {
    const kind = kindOf(ranking);
    if (among !== 'EVERYONE' && kind !== 'user')
      throw badInput('among', `${among} is an audience of users, but this is a ranking of ${kind}s.`);
    if (league != null && among !== 'LEAGUE') throw badInput('league', 'needs among: LEAGUE.');
    if (near == null && radiusMeters == null) {
      if (among === 'LEAGUE') return this.leagueIn(ranking, league, requester);
      return { name: among, list: among === 'EVERYONE' ? undefined : () => this.usersIn(among, requester) };
    }

    if (kind !== 'store')
      throw badInput(
        near ? 'near' : 'radiusMeters',
        `needs a board of stores, but this is a ranking of ${kind}s.`,
      );
    if (near == null) throw badInput('near', 'is required with radiusMeters.');
    if (radiusMeters == null) throw badInput('radiusMeters', 'is required with near.');
    const area = Area.around(checkLocation('near', near), radiusMeters);
    return {
      name: [near.latitude, near.longitude, radiusMeters].join(),
      list: () => this.storesIn(area, requester),
    };
  }

  /** The entrant who stands for a user in a ranking: the user, their team, or none. */
  entrantOf(ranking: Ranked, userId: string, dependOn?: OnShow): MaybePromise<string | undefined> {
    if (ranking.teams) return this.teamOf(userId, dependOn);
    return kindOf(ranking) === 'user' ? userId : undefined;
  }

  /** The viewer is in it too. */
  private async usersIn(
    among: Exclude<Audience, 'EVERYONE' | 'LEAGUE'>,
    { viewer, dependOn }: Requester,
  ): Promise<string[]> {
    const { following, teams } = this.people;
    const id = viewer!;
    if (among === 'TEAMMATES') {
      const teamId = await this.teamOf(id, dependOn);
      if (teamId === undefined) return [id];
      dependOn?.({ kind: MEMBERS, id: teamId });
      return [id, ...(await teams.membersOf(teamId))];
    }
    dependOn?.({ kind: FOLLOWS, id });
    return [id, ...(await (among === 'FOLLOWING' ? following.followedBy(id) : following.mutualsOf(id)))];
  }

  private leagueIn(ranking: Ranking, id: string | null | undefined, requester: Requester): Members {
    const { board, period } = ranking;
    const periods = leaguePeriodsOf(board);
    if (periods.length === 0)
      throw badInput('among', `the board ${JSON.stringify(board.id)} has no leagues.`);
    if (!periods.includes(period))
      throw badInput(
        'period',
        `the leagues of ${JSON.stringify(board.id)} go by ${periods[0]}, not ${period}.`,
      );
    const roster = once(() =>
      id == null
        ? this.rosters.ofUser(ranking, requester.viewer!, requester.dependOn)
        : this.rosters.require(ranking, id, requester.dependencies),
    );
    return {
      name: id ?? 'LEAGUE',
      list: async () => (await roster())?.memberIds ?? [],
      league: async () => (await roster())?.league ?? null,
    };
  }

  private async teamOf(userId: string, dependOn?: OnShow): Promise<string | undefined> {
    dependOn?.({ kind: MEMBERSHIP, id: userId });
    return (await this.people.teams.teamIdOf(userId)) ?? undefined;
  }

  private storesIn(area: Area, { caller, dependencies, dependOn }: Requester): Promise<string[]> {
    dependencies?.push(this.circles.dependency());
    const { south, north } = boundsAround(area.centre, area.reach);
    for (const degree of range(Math.floor(south), Math.floor(north) + 1))
      dependOn?.({ kind: LATITUDE, id: String(degree) });
    return this.circles.idsIn(area, MAX_STORES, caller);
  }
}
