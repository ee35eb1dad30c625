import type { Urgency, Watch } from '../../live/watcher';
import { turnOf } from '../ranking';
import type { Leaderboard } from '../reading/leaderboards';
import type { Stretch } from '../standings/move';
import type { Digest } from './digest';

interface PageState {
  leaderboard: Leaderboard;
  stretch: Stretch;
  members: ReadonlySet<string> | undefined;
}

/**
 * Serves leaderboardChanged. Which fields were selected is not known here, so anything that might change
 * one makes an event, and the server drops those that read the same as the last.
 */
export class PageWatch implements Watch<Digest, PageState, Leaderboard> {
  readonly distinct = true;
  readonly goesFirst = true;

  constructor(
    readonly key: string,
    private readonly viewer: string | undefined,
    private readonly currentPage: () => Promise<Leaderboard>,
  ) {}

  async read(): Promise<PageState> {
    const leaderboard = await this.currentPage();
    const { stretch } = await leaderboard.page();
    return { leaderboard, stretch, members: await leaderboard.view.members() };
  }

  urgency(digest: Digest, { leaderboard, stretch, members }: PageState): Urgency {
    if (this.viewer !== undefined && digest.relinked.has(this.viewer)) return 'now';
    const stir = digest.stirOf(leaderboard.view.ranking.name);
    if (stir && (!members || stir.involves(members))) return stir.reaches(...stretch) ? 'now' : 'soon';
    return digest.hasPeopleChanges ? 'soon' : undefined;
  }

  staleAt({ leaderboard }: PageState): number {
    return turnOf(leaderboard.view.ranking);
  }

  toEvent({ leaderboard }: PageState): Leaderboard {
    return leaderboard;
  }
}
