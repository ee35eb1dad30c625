// Stores each day's closing ranks, and prunes the days that are too old. It keeps a schedule of its own, because a day
// has closing ranks whether or not anybody scored in it. Each day is worked out as of its end, so catching up after
// downtime is the ordinary case.
import type { Job, Jobs } from '../../jobs/jobs';
import { addDays, type Span } from '../../platform/calendar';
import { HOUR, MINUTE, SECOND } from '../../platform/clock';
import type { Platform } from '../../platform/platform';
import type { Boards } from '../boards';
import type { Draft, Drafts } from '../closing/drafts';
import { enqueueDueBoards } from '../due-boards';
import type { Board } from '../model/board';
import { dueTimeOf } from '../model/ending';
import { kindOf } from '../model/entrants';
import { hasHistory, ofTeams } from '../model/ranking';
import { isGone } from '../model/retention';
import type { Periods } from '../periods';
import { findBoard } from '../storage/boards';
import * as stored from '../storage/history';
import type { HistoryDayEntity } from '../storage/history-day.entity';
import { listedAt } from '../storage/standings-at';
import { readInOrder } from '../storage/tops';

/** A board with a grace of a day would otherwise never have a rank for yesterday. */
const MAX_GRACE_SECONDS = HOUR / SECOND;

export class HistoryTaker {
  private readonly job: Job<number>;

  constructor(
    private readonly platform: Platform,
    private readonly jobs: Jobs,
    private readonly boards: Boards,
    private readonly periods: Periods,
    private readonly drafts: Drafts,
  ) {
    this.job = jobs.define('history', (serial, signal) => this.catchUp(serial, signal), {
      maxDelayMs: MINUTE,
    });
    enqueueDueBoards(platform, jobs, this.job, {
      name: 'Looking for closed days',
      intervalMs: SECOND,
      take: stored.takeDueBoards,
    });
  }

  /**
   * Takes the closed days from the one that holds `since` on, for a board that has been given backdated scores. Those
   * that have their ranks already keep them. It needs no worker.
   */
  async takePast({ serial }: Board, since: number): Promise<void> {
    await this.platform.database.transaction(async (sql) => {
      await stored.rewindHistory(sql, serial, since);
      await this.job.enqueue(sql, serial, serial);
    });
    await this.job.finish(serial);
  }

  /** Takes the board's closed days in order, and then notes when the next is due. */
  private async catchUp(serial: number, signal: AbortSignal): Promise<void> {
    const { database, calendars, clock } = this.platform;
    for (;;) {
      signal.throwIfAborted();
      const board = await this.boards.bySerial(serial);
      const nextAt = await stored.findNextTime(database, serial);
      if (!board || nextAt === undefined) return;
      const calendar = calendars.in(board.timeZone);
      const today = calendar.spanAt('DAY', clock.now(), board).key;
      const days = await stored.findDays(database, serial);
      await this.prune(board, days, addDays(today, -board.historyDays));
      if (board.historyDays === 0) return;

      // A day whose events may have been pruned cannot be worked out any more, so it is left out.
      const reach = Math.min(board.historyDays, (board.keepDays ?? Infinity) - 1);
      const from = Math.max(
        nextAt,
        calendar.startOfDay(today, reach, board),
        board.prunedBefore ?? -Infinity,
      );
      const day = calendar.spanAt('DAY', from, board);
      const graceSeconds = Math.min(board.graceSeconds, MAX_GRACE_SECONDS);
      const dueAt = dueTimeOf({ serial, endsAt: day.endsAt }, { ...board, graceSeconds });
      if (dueAt > clock.now()) return stored.setDueTime(database, serial, dueAt);
      if (days.some(({ date }) => date === day.key))
        await stored.moveNextTime(database, serial, nextAt, day.endsAt);
      else await this.drafts.write(null, (draft) => this.take(board, day, nextAt, draft));
    }
  }

  /** Any number of nodes may race to take a day, and the first to move the schedule on from `nextAt` wins. */
  private async take(board: Board, day: Span, nextAt: number, draft: Draft): Promise<void> {
    const { serial } = board;
    let total = 0;
    let seasonKey: string | null = null;
    for (const period of board.periods) {
      const whole = await this.periods.find(board, period, day.endsAt - 1);
      if (!whole || !hasHistory(whole) || isGone(whole) || (whole.endsAt ?? Infinity) <= day.startsAt)
        continue;
      if (period === 'SEASON') seasonKey = whole.key;
      for (const ranking of board.teams ? [whole, ofTeams(whole)] : [whole]) {
        total += await readInOrder(this.platform.database, board, listedAt(ranking, day.endsAt), (page) =>
          draft.step((sql) => stored.insertRanks(sql, draft.id, ranking, page)),
        );
      }
    }

    // The catalogue's lock keeps the board from being deleted meanwhile, so its purge finds the day.
    await this.boards.stream.transact(async ({ sql, emit }) => {
      // Pruning that began meanwhile may have deleted some of what was read, so the day is then taken again.
      if ((await findBoard(sql, { serial }))?.prunedBefore !== board.prunedBefore) return;
      if (!(await stored.moveNextTime(sql, serial, nextAt, day.endsAt))) return;
      for (const { kind, entrantId } of await draft.finish(sql))
        if (kind === 'team' || kind === kindOf({ board }))
          await stored.deleteRanksOf(sql, [draft.id], kind, entrantId);
      if (total === 0) return;
      await stored.insertDay(sql, { boardSerial: serial, date: day.key, id: draft.id, seasonKey });
      // Every node then reads the board's days again, drops its cached pages and wakes its watchers.
      emit(board.id);
    });
  }

  private async prune(board: Board, days: HistoryDayEntity[], oldest: string): Promise<void> {
    const ids = days.filter(({ date }) => date < oldest).map(({ id }) => id);
    if (ids.length === 0) return;
    await this.boards.stream.transact(async ({ sql, emit }) => {
      await stored.deleteDays(sql, ids);
      await this.drafts.discard(
        sql,
        ids.map((id) => ({ id, snapshotId: null })),
      );
      emit(board.id);
    });
    this.jobs.wake();
  }
}
