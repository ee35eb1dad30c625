import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RowDataPacket } from 'mysql2/promise';
import { DAY_MS, noonDaysAgo, type Board } from '../data/boards';
import { seededScore, userId } from '../data/people';
import { settle } from '../measure/cpu';
import { inBatches, paceFor, until, whilePacing } from '../measure/loops';
import { percentile, secondsTaken } from '../measure/sample';
import { step } from '../progress';
import { needEveryone, needLoaded, needWarmCallers, seederOf, untilAvailable } from '../systems/fixtures';
import type { Call } from '../systems/graphql-client';
import type { Server } from '../systems/server';
import type { Row, Trial } from '../trial';
import { randomPage } from '../work/checks';
import { ENTRY, writeWithoutEntry } from '../work/rankings';
import { WRITES_PER_SECOND } from './versus';

const DAYS = 30;
/** A day has one history and one snapshot, so each run needs a board of its own. It has one ranking of each. */
const BOARD: Board = { id: `results-${Date.now()}`, periods: ['DAY', 'ALL_TIME'] };

interface Moved {
  rankYesterday: number | null;
  history: { rank: number }[];
}

/** A board on which `players` scored some days ago, and nobody since. */
async function seedPast(server: Server, board: Board, players: number, daysAgo: number): Promise<void> {
  await needEveryone(server);
  await server.seedOnce(`board ${board.id}`, async () => {
    const seeder = seederOf(server);
    await seeder.board({ ...board, graceSeconds: 0, snapshotSize: players } as Board);
    const occurredAt = noonDaysAgo(daysAgo);
    const scoreOf = (user: number) => ({ userId: userId(user), value: seededScore(user), occurredAt });
    await inBatches(0, players, (users) => seeder.scores(board, users.map(scoreOf)));
  });
}

/** Switches history on, and dates that back, which gives the server so many days to catch up on. */
async function takeHistory(server: Server, board: Board, days: number): Promise<void> {
  await server.client.ask({
    query: `mutation ($id: ID!) { updateBoard(id: $id, changes: { historyDays: ${DAYS} }) { id } }`,
    variables: { id: board.id },
    caller: 'backend',
  });
  await server.databases.sql.query(
    'UPDATE history_schedule SET next_at = ?, due_at = 0 WHERE board = (SELECT serial FROM boards WHERE id = ?)',
    [Date.now() - days * DAY_MS, board.id],
  );
  const isTaken = async (): Promise<boolean> => {
    const statement = 'SELECT 1 FROM history_days JOIN boards ON serial = board WHERE boards.id = ?';
    const [rows] = await server.databases.sql.query<RowDataPacket[]>(statement, [board.id]);
    return rows.length >= days || sleep(100, false);
  };
  await until('the history', isTaken, 600);
}

async function bytesOf({ databases: { sql } }: Server, table: string): Promise<number> {
  await sql.query(`ANALYZE TABLE ${table}`);
  const [[row]] = await sql.query<RowDataPacket[]>(
    `SELECT data_length + index_length AS bytes FROM information_schema.tables
     WHERE table_schema = DATABASE() AND table_name = ?`,
    [table],
  );
  return Number(row!.bytes);
}

/** Times `work` while the board takes writes, and measures what it adds to a table. Returns the seconds and the p99. */
async function underWrites(
  trial: Trial,
  server: Server,
  table: string,
  work: () => Promise<void>,
): Promise<[seconds: number, p99: number]> {
  const send = (): Promise<unknown> =>
    server.client.ask(writeWithoutEntry(server.people.randomCaller(), BOARD));
  await settle(server.processes);
  const bytes = await bytesOf(server, table);
  await paceFor(3 * trial.options.warmup, WRITES_PER_SECOND, send);
  const before = await paceFor(trial.options.seconds, WRITES_PER_SECOND, send);
  const [writes, seconds] = await trial.profiled([server], () =>
    whilePacing(WRITES_PER_SECOND, send, () => secondsTaken(work)),
  );
  trial.figure(
    'Disk for each player',
    ((await bytesOf(server, table)) - bytes) / server.people.size,
    'bytes',
  );
  trial.figure("Writes' p99 before", percentile(before.latencies, 0.99), 'ms');
  trial.figure('Writes meanwhile', writes.count / writes.seconds, 'a second');
  return [seconds, percentile(writes.latencies, 0.99)];
}

async function checkRankedYesterday(server: Server, rank: number): Promise<void> {
  const { leaderboard } = await server.client.ask<{ leaderboard: { entry: Moved } }>({
    query: `query ($board: ID!, $id: ID!) {
      leaderboard(board: $board, period: ALL_TIME) { entry(userId: $id) { rankYesterday } }
    }`,
    variables: { board: BOARD.id, id: userId(server.people.at(rank).user) },
    caller: 'backend',
  });
  assert.equal(leaderboard.entry.rankYesterday, rank);
}

const history: Row = {
  id: 'history',
  title: "A day's history of a large ranking, under 1,000 writes/s",
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    await seedPast(server, BOARD, server.people.size, 1);
    const [seconds, p99] = await underWrites(trial, server, 'history_ranks', () =>
      takeHistory(server, BOARD, 1),
    );
    trial.figure('Time', seconds, 's', { atMost: 30 });
    trial.figure("Writes' p99 meanwhile", p99, 'ms', { atMost: 100 });
    await needLoaded(server, BOARD, 'ALL_TIME');
    for (const rank of [1, server.people.size]) await checkRankedYesterday(server, rank);
  },
};

async function takeWholeSnapshot(server: Server): Promise<void> {
  const { size } = server.people;
  const take: Call = {
    query: `mutation ($board: ID!, $at: DateTime!, $last: Int!) {
      takeSnapshot(board: $board, period: DAY, at: $at) { total entries(page: $last, pageSize: 1) { rank score } }
    }`,
    variables: { board: BOARD.id, at: noonDaysAgo(1), last: size },
    caller: 'backend',
  };
  await untilAvailable(server, take);
  const { takeSnapshot } = await server.client.ask<{ takeSnapshot: object }>(take);
  assert.deepEqual(takeSnapshot, {
    total: size,
    entries: [{ rank: size, score: server.people.at(size).score }],
  });
}

/** A board whose newest snapshot of a day has an entry for everyone. */
export async function needWholeSnapshot(server: Server): Promise<Board> {
  await seedPast(server, BOARD, server.people.size, 1);
  await takeWholeSnapshot(server);
  return BOARD;
}

const wholeSnapshot: Row = {
  id: 'snapshot-whole',
  title: 'A snapshot that keeps all of a large ranking, under 1,000 writes/s',
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    await seedPast(server, BOARD, server.people.size, 1);
    const [seconds, p99] = await underWrites(trial, server, 'snapshot_entries', () =>
      takeWholeSnapshot(server),
    );
    trial.figure('Time', seconds, 's');
    trial.figure("Writes' p99 meanwhile", p99, 'ms', { atMost: 100 });
  },
};

const movementPage: Row = {
  id: 'movement-page',
  title: 'A page with rankYesterday and history, which `me` keeps out of the response cache',
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    const { people } = server;
    // A month of the large ranking would take many minutes to write, so that board is a small one.
    const month: Board = { id: `${BOARD.id}-month`, periods: ['ALL_TIME'] };
    for (const [board, players, days] of [
      [BOARD, people.size, 1],
      [month, 2000, DAYS],
    ] as const) {
      await seedPast(server, board, players, days);
      await step('rankwire: taking history', () => takeHistory(server, board, days));
      await needLoaded(server, board, 'ALL_TIME');
    }
    await needWarmCallers(server);

    const pageWith = (fields: string, board: Board, holds: (entry: Moved) => boolean) => (): Call => ({
      query: `query ($board: ID!, $page: Int!) {
        leaderboard(board: $board, period: ALL_TIME, page: $page) { me { rank } entries { ${ENTRY} ${fields} } }
      }`,
      variables: { board: board.id, page: randomPage() },
      caller: people.randomCaller(),
      check: ({ leaderboard: { entries } }: { leaderboard: { entries: Moved[] } }) =>
        assert(entries.length > 0 && entries.every(holds)),
    });
    const both = 'rankYesterday history { date rank score }';
    const pages = {
      neither: pageWith('', BOARD, () => true),
      rankYesterday: pageWith('rankYesterday', BOARD, ({ rankYesterday }) => rankYesterday !== null),
      'both, one day': pageWith(both, BOARD, (entry) => entry.history.length === 1),
      'both, 30 days of 2,000 players': pageWith(both, month, (entry) => entry.history.length === DAYS),
    };
    const [plain, ...others] = await trial.compare(
      Object.entries(pages).map(([name, next]) => trial.contender(server, next, name)),
    );
    for (const { name, totalCpu } of others)
      trial.figure(`CPU with ${name}, over neither`, totalCpu / plain!.totalCpu, 'x');
  },
};

export const RESULTS = [history, wholeSnapshot, movementPage];
