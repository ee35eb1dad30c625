import type { AuditEntry } from '../access/audit/audit';
import type { CallerKind } from '../access/caller';
import type { Dependency } from '../access/context';
import type { Job, Jobs } from '../jobs/jobs';
import type { Foundation } from '../people/foundation';
import { andThen, type MaybePromise } from '../platform/async';
import { checkCount, checkId, MAX_BATCH } from '../platform/checks';
import type { Clock } from '../platform/clock';
import { indexBy } from '../platform/collections';
import type { Database } from '../platform/database';
import { AppError, badInput, notFound } from '../platform/errors';
import type { Sql } from '../platform/sql';
import { Cache } from '../streams/cache';
import type { Committer } from '../streams/committer';
import type { Transaction } from '../streams/transaction';
import type { Stream } from '../streams/stream';
import { NO_PROJECTION } from '../streams/streams';
import { applyEdit } from './board-edits';
import type { BoardStreams } from './index/board-streams';
import type { RankingIndex } from './index/ranking-index';
import { newBoard, type Board, type BoardEdit, type NewBoard } from './model/board';
import type { Periods } from './periods';
import {
  deleteBoard,
  findBoard,
  findBoards,
  findBoardsBySerial,
  insertBoards,
  listBoards,
} from './storage/boards';
import { startHistory } from './storage/history';
import { resetPrunings } from './storage/prunings';
import { purgeBoard } from './storage/purge';
import { listSegments } from './storage/segments';
import { READABLE } from './visibility';

/** The catalogue of boards. It is a stream of its own, whose changes are the ids of edited boards. */
export class Boards {
  readonly stream: Stream<string>;
  private readonly database: Database;
  private readonly clock: Clock;
  private readonly jobs: Jobs;
  private readonly committer: Committer;
  private readonly cache: Cache<string, Board>;
  private readonly purge: Job<number | null>;

  constructor(
    { platform: { database, clock }, streams, jobs }: Foundation,
    private readonly boardStreams: BoardStreams,
    index: RankingIndex,
    private readonly periods: Periods,
    private readonly defaultTimeZone: string,
  ) {
    this.database = database;
    this.clock = clock;
    this.jobs = jobs;
    this.committer = streams.committer;
    this.stream = streams.open<string>('boards', NO_PROJECTION);
    this.cache = new Cache<string, Board>(this.stream, {
      load: async (ids) => indexBy(await findBoards(database, ids), ({ id }) => id),
      idOf: (id) => id,
      maxBytes: 32 * 2 ** 20,
      bytesOf: (board) => 2 * JSON.stringify(board).length,
    });
    this.purge = jobs.define<number | null>('purge-board', async (serial, signal) => {
      // The migration that made boards share streams enqueues this one.
      if (serial === null) return index.dropOldKeys(signal);
      await purgeBoard(database, serial, signal);
      await index.dropBoard(serial, signal);
    });
  }

  find(id: string, field = 'board'): MaybePromise<Board | null> {
    checkId(field, id);
    return this.cache.get(id);
  }

  require(id: string): MaybePromise<Board> {
    return andThen(this.find(id), (board) => {
      if (!board) throw notFound('board', id);
      return board;
    });
  }

  dependency(board: Board): Dependency {
    return this.cache.dependency(board.id, board);
  }

  /** Null once deleted. */
  bySerial(serial: number): Promise<Board | null> {
    return findBoard(this.database, { serial });
  }

  /** Those of them that have not been deleted. */
  bySerials(serials: number[]): Promise<Board[]> {
    return findBoardsBySerial(this.database, serials);
  }

  list(after: string | undefined, limit: number, kind: CallerKind, prefix = ''): Promise<Board[]> {
    return listBoards(this.database, after ?? '', limit, READABLE[kind], prefix);
  }

  segments(board: Board, prefix: string, after: string, limit: number): Promise<string[]> {
    return listSegments(this.database, board, prefix, after, limit);
  }

  async create(input: NewBoard, audit?: AuditEntry): Promise<Board> {
    return (await this.createAll([input], () => 'input', audit))[0]!;
  }

  /** All or none. `fieldOf` names an input in messages. */
  async createAll(
    inputs: NewBoard[],
    fieldOf: (index: number) => string,
    audit?: AuditEntry,
  ): Promise<Board[]> {
    checkCount('inputs', inputs, MAX_BATCH);
    const ids = new Set<string>();
    const settings = inputs.map((input, index) => {
      if (ids.has(input.id))
        throw badInput(`${fieldOf(index)}.id`, `${JSON.stringify(input.id)} is given twice.`);
      ids.add(input.id);
      this.checkCanAlert(fieldOf(index), input);
      return newBoard(input, this.defaultTimeZone, fieldOf(index));
    });
    if (ids.size === 0) return [];
    return this.stream.transact(async (transaction) => {
      const [taken] = await findBoards(transaction.sql, [...ids]);
      if (taken) throw new AppError('CONFLICT', `There is already a board ${JSON.stringify(taken.id)}.`);
      audit?.record(transaction.sql);
      const boards = settings.map((each) => ({ ...each, serial: transaction.nextNumber() }));
      await startHistory(transaction.sql, boards, this.clock.now());
      return insert(transaction, boards);
    });
  }

  /** It is made only in a database that never had a board, so deleting it is for good. */
  async createDefault(): Promise<void> {
    await this.stream.transact(async (transaction) => {
      const serial = transaction.nextNumber();
      if (serial === 1)
        await insert(transaction, [{ ...newBoard({ id: 'default' }, this.defaultTimeZone), serial }]);
    });
  }

  async update(id: string, edit: BoardEdit, audit?: AuditEntry): Promise<Board> {
    checkId('id', id);
    this.checkCanAlert('changes', edit);
    return this.stream.transact(async ({ sql, emit }) => {
      const before = await requireStored(sql, id);
      const board = await applyEdit(sql, this.periods, before, edit, this.clock.now());
      audit?.record(sql);
      emit(id);
      return board;
    });
  }

  async delete(id: string, audit?: AuditEntry): Promise<void> {
    checkId('id', id);
    await this.betweenScores(id, async ({ sql, emit }, board) => {
      await deleteBoard(sql, board);
      await this.purge.enqueue(sql, board.serial, board.serial);
      audit?.record(sql);
      emit(id);
    });
    this.jobs.wake();
  }

  /** Changes a board while also holding its stream, so that every later batch of scores finds the change. */
  async betweenScores<Result>(
    id: string,
    work: (transaction: Transaction<string>, board: Board) => Promise<Result>,
  ): Promise<Result> {
    const { serial } = await requireStored(this.database, id);
    return this.committer.transact([this.stream, this.boardStreams.of({ serial })], async (transaction) => {
      const board = await findBoard(transaction.sql, { serial });
      if (!board) throw notFound('board', id);
      return work(transaction, board);
    });
  }

  checkCanAlert(field: string, { alerts }: BoardEdit): void {
    if (alerts?.length && !this.jobs.webhooks)
      throw badInput(`${field}.alerts`, 'they are sent as webhooks, but WEBHOOK_URL is not set.');
  }
}

async function requireStored(sql: Sql, id: string): Promise<Board> {
  const board = await findBoard(sql, { id });
  if (!board) throw notFound('board', id);
  return board;
}

async function insert({ sql, emit }: Transaction<string>, boards: Board[]): Promise<Board[]> {
  await insertBoards(sql, boards);
  await resetPrunings(sql, boards);
  for (const { id } of boards) emit(id);
  return boards;
}
