import type { OnShow, Subject } from '../../live/subjects';
import type { Urgency, Watch } from '../../live/watcher';
import { currentUntil, shownKeyOf, type Ranking } from '../model/ranking';
import type { Entry, View } from '../reading/view';
import type { BoardFeeds } from './board-feeds';
import type { ChangeSummary } from './change-summary';
import { findOvertakers, type Overtaker } from './overtakers';

const MAX_OVERTAKERS = 5;

type RankChangeReason = 'INITIAL' | 'SCORED' | 'OVERTAKEN' | 'MOVED_UP' | 'NEW_PERIOD';

export interface RankChange {
  reason: RankChangeReason;
  key: string;
  entry: Entry | undefined;
  previousRank: number | undefined;
  previousScore: number | undefined;
  ahead: Entry | undefined;
  viewer: string;
  /** Users, so there are none in a ranking of teams. */
  overtakerIds: string[];
}

interface RankState {
  ranking: Ranking;
  /** The viewer or their team. Empty, which no id is, while they have none. */
  entrantId: string;
  sequence: number;
  entry: Entry | undefined;
  ahead: Entry | undefined;
  members: ReadonlySet<string> | undefined;
  /** The latest to overtake the entrant, whether or not an event has named them yet. */
  overtakers: Overtaker[];
}

/** Serves myRankChanged. */
export class RankWatch implements Watch<ChangeSummary, RankState, RankChange> {
  constructor(
    readonly key: string,
    readonly subjects: Subject[],
    private readonly viewer: string,
    private readonly current: (dependOn: OnShow) => Promise<{ view: View; entrantId: string | undefined }>,
    private readonly feeds: BoardFeeds,
  ) {}

  async read(previous: RankState | undefined, dependOn: OnShow): Promise<RankState> {
    const { view, entrantId = '' } = await this.current(dependOn);
    const { entries, sequence } = await view.slice(['around', entrantId, 1, 2]);
    const index = entries.findIndex(({ row }) => row.entrantId === entrantId);
    const { ranking } = view;
    const state: RankState = {
      ranking,
      entrantId,
      sequence,
      entry: entries[index],
      ahead: entries[index - 1],
      members: await view.members(),
      overtakers: [],
    };
    if (previous?.ranking.name === ranking.name && !ranking.teams)
      state.overtakers = await this.overtakersOf(previous, state);
    return state;
  }

  urgency(changes: ChangeSummary, { ranking, entrantId, entry, members }: RankState): Urgency {
    const moves = changes.movesIn(ranking.name);
    if (!moves) return undefined;
    if (moves.entrantIds.has(entrantId)) return 'first';
    return entry && moves.touch(entry.row.value, entry.row.value) && moves.involve(members)
      ? 'now'
      : undefined;
  }

  staleAt({ ranking }: RankState): number {
    return currentUntil(ranking);
  }

  toEvent(state: RankState, sent: RankState | undefined): RankChange | undefined {
    const reason = reasonFor(state, sent);
    if (!reason) return undefined;
    return {
      reason,
      key: shownKeyOf(state.ranking),
      entry: state.entry,
      previousRank: sent?.entry?.rank,
      previousScore: sent?.entry?.score,
      ahead: state.ahead,
      viewer: this.viewer,
      overtakerIds: state.overtakers
        .filter(({ sequence }) => sequence > (sent?.sequence ?? Infinity))
        .map(({ entrantId }) => entrantId),
    };
  }

  private async overtakersOf(
    previous: RankState,
    { entry, sequence, members }: RankState,
  ): Promise<Overtaker[]> {
    const feed = this.feeds.find(previous.ranking.board);
    if (!feed || !previous.entry || !entry || entry.rank <= previous.entry.rank) return previous.overtakers;
    // The read may have seen moves whose messages are still on their way.
    await feed.stream.syncListeners(sequence);
    const limit = Math.min(MAX_OVERTAKERS, entry.rank - previous.entry.rank);
    const latest = findOvertakers(
      feed.log,
      { entry: previous.entry, sequence: previous.sequence },
      { entry, sequence },
      members,
      limit,
    );
    const earlier = previous.overtakers.filter(
      ({ entrantId }) => !latest.some((overtaker) => overtaker.entrantId === entrantId),
    );
    return [...latest, ...earlier].slice(0, MAX_OVERTAKERS);
  }
}

function reasonFor({ ranking, entry }: RankState, sent: RankState | undefined): RankChangeReason | undefined {
  if (!sent) return 'INITIAL';
  if (ranking.key !== sent.ranking.key) return 'NEW_PERIOD';
  if (entry?.score !== sent.entry?.score || entry?.subscore !== sent.entry?.subscore) return 'SCORED';
  if (entry?.row.entrantId !== sent.entry?.row.entrantId) return 'SCORED';
  if (!entry || !sent.entry || entry.rank === sent.entry.rank) return undefined;
  return entry.rank > sent.entry.rank ? 'OVERTAKEN' : 'MOVED_UP';
}
