import type DataLoader from 'dataloader';
import type { Audit } from '../../access/audit/audit';
import { reaches, type Rights } from '../../access/rights';
import type { Actions } from '../../limits/actions';
import { batchLoader, type MaybePromise } from '../../platform/async';
import { checkCount, MAX_BATCH, type JsonObject } from '../../platform/checks';
import { hasCode, notFound, unavailable } from '../../platform/errors';
import type { Platform } from '../../platform/platform';
import type { Streams } from '../../streams/streams';
import type { Operation } from '../../streams/transaction';
import type { Boards } from '../boards';
import type { BoardStreams } from '../index/board-streams';
import type { Board } from '../model/board';
import { kindOf, type EntrantsOf } from '../model/entrants';
import type { Move } from '../model/move';
import { isPruned } from '../model/retention';
import { eventId, parseEventId, type ScoreEvent } from '../model/score-event';
import type { Periods } from '../periods';
import { findEventsOnBoards, listEvents } from '../storage/events';
import { saveScores } from './save-scores';
import {
  prepareSubmission,
  type Outcome,
  type ScoreRequest,
  type ScoreResult,
  type Submission,
} from './submission';
import type { TeamTotals } from './team-totals';
import { Voids } from './void-score';

const MAX_PLAYER_BATCH = 100;
const MAX_ATTEMPTS = 4;

/** Accepts, lists and voids scores. */
export class Scores {
  readonly voids: Voids;
  private readonly events: DataLoader<Pick<ScoreEvent, 'board' | 'number'>, ScoreEvent | undefined>;
  private readonly saveScores: Operation<Move, Submission, Outcome> = (transaction, submissions) =>
    saveScores(transaction, this.streams, this.teamTotals.teams, submissions);

  constructor(
    private readonly platform: Platform,
    private readonly writes: Pick<Streams, 'committer' | 'room'>,
    private readonly boards: Boards,
    private readonly periods: Periods,
    private readonly streams: BoardStreams,
    private readonly entrantsOf: EntrantsOf,
    private readonly teamTotals: TeamTotals,
    private readonly actions: Actions,
  ) {
    this.voids = new Voids(platform, streams, teamTotals);
    this.events = batchLoader((wanted) => findEventsOnBoards(platform.database, wanted));
  }

  async submit(request: ScoreRequest): Promise<ScoreResult[]> {
    const { scores, player } = request;
    checkCount('scores', scores, player === undefined ? MAX_BATCH : MAX_PLAYER_BATCH);
    if (player !== undefined) await this.actions.countScores(player, scores.length);
    // Preparing takes memory, so the room for it is reserved first.
    return this.writes.room.hold(`board ${request.boardId}`, scores.length, () => this.save(request));
  }

  /** Newest first. */
  list(board: Board, which: Parameters<typeof listEvents>[2]): Promise<ScoreEvent[]> {
    return listEvents(this.platform.database, board, { ...which, from: board.prunedBefore });
  }

  async metadataOf(board: Board, number: number): Promise<JsonObject | null> {
    return (await this.events.load({ board, number }))?.metadata ?? null;
  }

  async void(id: string, rights: Rights, audit: Audit): Promise<ScoreEvent> {
    const parsed = parseEventId(id);
    const board = parsed && (await this.boards.bySerial(parsed.serial));
    if (!board || !reaches(rights, board.id)) throw notFound('score', id.slice(0, 128));

    const event = await this.events.load({ board, number: parsed.number });
    if (event && eventId(event) === id && !isPruned(board, event.occurredAt)) {
      const targets = { [kindOf({ board })]: [event.entrantId], board: [board.id] };
      const voided = await this.voids.void(event, { audit: audit.about(targets, { score: id }) });
      if (voided) return voided;
    }
    const hint = "One that is older than its board's keepDays can no longer be voided.";
    throw notFound('score', id.slice(0, 128), board.prunedBefore === null ? undefined : hint);
  }

  /** It tries again if this node's caches turn out to be behind another node's change of the board or an entrant. */
  private async save(request: ScoreRequest): Promise<ScoreResult[]> {
    let lacksEntrant = false;
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      const board = await this.boards.require(request.boardId);
      const entrants = this.entrantsOf({ board });
      let outcome: Outcome;
      try {
        outcome = await this.write(
          await prepareSubmission(this.platform, this.periods, { board, entrants }, request, lacksEntrant),
        );
      } catch (error) {
        if (await this.isByOldRules(error, board)) continue;
        throw error;
      }
      if (Array.isArray(outcome)) return outcome;

      if (outcome === 'outdated') await this.boards.stream.syncListeners();
      else if (!entrants.creation) throw notFound(entrants.kind, outcome.missing);
      else if (request.player === undefined) lacksEntrant = true;
      else throw unavailable(`${JSON.stringify(outcome.missing)} was deleted during this write; try again.`);
    }
    throw unavailable('The board keeps being changed; try again shortly.');
  }

  private write(submission: Submission): MaybePromise<Outcome> {
    const { board, entrants, scores, creates } = submission;
    if (scores.length === 0) return [];
    const streams = creates ? [this.streams.of(board), entrants.creation!.stream] : [this.streams.of(board)];
    return this.writes.committer.write(this.saveScores, {
      input: submission,
      streams,
      size: scores.length,
      flow: board.id,
    });
  }

  /** Refusals share their syncs, so however many there are, a node has one small read of MySQL under way for them. */
  private async isByOldRules(error: unknown, board: Board): Promise<boolean> {
    if (!hasCode(error, 'BAD_USER_INPUT') && !hasCode(error, 'FORBIDDEN')) return false;
    await this.boards.stream.syncListeners();
    return (await this.boards.find(board.id)) !== board;
  }
}
