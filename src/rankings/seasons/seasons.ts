// Starts and ends seasons. Each change holds the board's stream and raises its `seasonsChangedAt`, so a batch of
// scores that was prepared before it is sent back and prepared again.
import type { AuditEntry } from '../../access/audit/audit';
import { checkId } from '../../platform/checks';
import { AppError } from '../../platform/errors';
import type { Platform } from '../../platform/platform';
import type { Sql } from '../../platform/sql';
import type { Transaction } from '../../streams/transaction';
import type { Boards } from '../boards';
import type { Board } from '../model/board';
import { isPruned, prunedTime } from '../model/retention';
import {
  affectedUntil,
  bounded,
  checkFits,
  checkNewSeason,
  runningAt,
  takesInScore,
  type Neighbours,
  type NewSeason,
  type Season,
} from '../model/season';
import { saveBoard } from '../storage/boards';
import { endSeasonRankings } from '../storage/rankings';
import { searchTimes, type TimeSearch } from '../storage/recent-events';
import { findNeighbours, hasSeason, insertSeason, listSeasons, saveEnd } from '../storage/seasons';

interface Plan {
  season: Season;
  neighbours: Neighbours;
  /** The time of the change. */
  now: number;
  search: TimeSearch;
}

export class Seasons {
  constructor(
    private readonly platform: Platform,
    private readonly boards: Boards,
  ) {}

  /** Newest first. */
  async list(board: Board, count: number): Promise<Season[]> {
    const seasons = await listSeasons(this.platform.database, board, count);
    return seasons.map((season, index) => bounded(season, seasons[index - 1]));
  }

  async add(boardId: string, input: NewSeason, audit: AuditEntry): Promise<Season> {
    checkId('board', boardId);
    checkNewSeason(input);
    // A rehearsal reads the events without the lock, which is then held only for those accepted since.
    const rehearsal = await this.plan(this.platform.database, await this.boards.require(boardId), input);
    return this.boards.betweenScores(boardId, async (transaction, board) => {
      const { sql } = transaction;
      const { season, neighbours, now } = await this.plan(sql, board, input, rehearsal.search);
      const { last, next } = neighbours;
      await markChanged(transaction, board, now);
      await insertSeason(sql, board, season);
      if (last?.endsAt === null) await endSeasonRankings(sql, board, bounded(last, season));
      audit.record(sql);
      return bounded(season, next);
    });
  }

  async end(boardId: string, audit: AuditEntry): Promise<Season> {
    checkId('board', boardId);
    const rehearsal = await this.afterScores(this.platform.database, await this.boards.require(boardId));
    return this.boards.betweenScores(boardId, async (transaction, board) => {
      const { sql } = transaction;
      const { now } = await this.afterScores(sql, board, rehearsal.search);
      // It must have begun before now, or it would be left with no length.
      const running = runningAt(await findNeighbours(sql, board, now - 1), now - 1);
      if (!running)
        throw new AppError('CONFLICT', `No season of the board ${JSON.stringify(boardId)} is running.`);
      const ended = { ...running, endsAt: now };
      await markChanged(transaction, board, now);
      await saveEnd(sql, board, ended);
      await endSeasonRankings(sql, board, ended);
      audit.record(sql);
      return ended;
    });
  }

  /** Throws unless the season can be added. */
  private async plan(sql: Sql, board: Board, input: NewSeason, earlier?: TimeSearch): Promise<Plan> {
    const { key, name, startsAt, endsAt = null } = input;
    if (await hasSeason(sql, board, key))
      throw new AppError('CONFLICT', `season.key: the board already has a season ${JSON.stringify(key)}.`);
    if (startsAt != null && isPruned(board, startsAt)) throw prunedTime('season.startsAt', board);
    const byHand = startsAt == null ? await this.afterScores(sql, board, earlier) : undefined;
    const now = byHand?.now ?? this.afterLastChange(board);
    const season = { key, name: name ?? key, startsAt: startsAt ?? now, endsAt };
    const neighbours = await findNeighbours(sql, board, season.startsAt);
    checkFits(season, neighbours);
    if (byHand) return { season, neighbours, now, search: byHand.search };

    const affected = { from: season.startsAt, to: affectedUntil(season, neighbours) };
    const search = await searchTimes(sql, board, affected, earlier);
    if (search.latest !== null) throw takesInScore(search.latest);
    return { season, neighbours, now, search };
  }

  /** The present, but later than every accepted score, whichever node's clock dated it. */
  private async afterScores(
    sql: Sql,
    board: Board,
    earlier?: TimeSearch,
  ): Promise<Pick<Plan, 'now' | 'search'>> {
    const from = this.afterLastChange(board);
    const search = await searchTimes(sql, board, { from, to: null }, earlier);
    return { now: search.latest === null ? from : search.latest + 1, search };
  }

  private afterLastChange({ seasonsChangedAt }: Board): number {
    return Math.max(this.platform.clock.now(), (seasonsChangedAt ?? -Infinity) + 1);
  }
}

/** This comes before a change of rankings, as closing locks a board and its rankings in that order too. */
async function markChanged({ sql, emit }: Transaction<string>, board: Board, now: number): Promise<void> {
  const periods = [...new Set([...board.periods, 'SEASON' as const])];
  await saveBoard(sql, { ...board, periods, seasonsChangedAt: now });
  emit(board.id);
}
