import fc from 'fast-check';
import { DAY } from '../../src/platform/clock';
import { findTraces } from '../accounts/traces';
import { rankwire } from '../cli/support';
import { holdTable, TAKE } from '../snapshots/operations';
import { useDeployment, type Node } from '../support/deployment';
import { eventually } from '../support/eventually';
import {
  ADD_SEASON,
  CREATE_BOARD,
  SET_MEMBERSHIPS,
  TestBoard,
  UPSERT_TEAMS,
  UPSERT_USERS,
} from '../support/rankings';

const deployment = useDeployment();
let node: Node;

const VOID = 'mutation ($id: ID!) { voidScore(id: $id) { id } }';
const daysAgo = (days: number) => new Date(deployment.clock.now() - days * DAY).toISOString();
const run = (query: string, variables?: Record<string, unknown>) => node.backend.run(query, variables);

beforeAll(async () => {
  deployment.clock.set('2027-02-10T12:00:00Z');
  node = await deployment.startNode();
});

/** Moves the clock on, a little at a time, until every board's pruning is done. */
function pruned() {
  return eventually(async () => {
    deployment.clock.advance(5000);
    const [{ owed }] = await deployment.sql(
      `SELECT (SELECT COUNT(*) FROM prunings WHERE due_at < ?) + (SELECT COUNT(*) FROM jobs WHERE kind = 'prune') AS owed`,
      [deployment.clock.now() + 60_000],
    );
    expect(Number(owed)).toBe(0);
  });
}

async function rowsOf(board: TestBoard, table: string) {
  const [{ count }] = await deployment.sql(
    'SELECT COUNT(*) AS count FROM ?? WHERE board = (SELECT serial FROM boards WHERE id = ?)',
    [table, board.id],
  );
  return Number(count);
}

describe('a pruned board', () => {
  let board: TestBoard;
  let kept: TestBoard;
  let oldIds: string[];

  beforeAll(async () => {
    const periods = ['DAY', 'WEEK', 'ALL_TIME', 'HOT'];
    [board, kept] = [await TestBoard.create(node.backend, { periods }), await TestBoard.create(node.backend)];
    const scores = [90, 60, 50, 30, 1].flatMap((days) =>
      ['ann', 'gone-user'].map((userId) => ({
        userId,
        value: days,
        occurredAt: daysAgo(days),
        idempotencyKey: `day ${days}`,
        privateMetadata: { receipt: days > 40 ? 'old-receipt' : 'new' },
      })),
    );
    oldIds = (await board.submit(scores)).slice(0, 6).map(({ event }: { event: { id: string } }) => event.id);
    await kept.score({ bob: 1 }, { occurredAt: daysAgo(900) });
    await run(
      'mutation ($board: ID!, $at: DateTime!) { takeSnapshot(board: $board, period: WEEK, at: $at) { id } }',
      { board: board.id, at: daysAgo(60) },
    );
    for (const period of ['DAY', 'HOT']) await board.lines({ period, at: daysAgo(60) });
    await board.update({ keepDays: 35 });
    await pruned();
  });

  test('keeps its totals, its snapshots and all that is recent, and other boards lose nothing', async () => {
    expect(await board.lines()).toEqual(['1 ann 231', '2 gone-user 231']);
    expect(await board.lines({ period: 'DAY', at: daysAgo(30) })).toEqual(['1 ann 30', '2 gone-user 30']);
    const { edges } = await run(
      'query ($board: ID!) { snapshots(board: $board, period: WEEK) { edges { node { total } } } }',
      { board: board.id },
    );
    expect(edges).toContainEqual({ node: { total: 2 } });
    expect(await kept.lines({ period: 'DAY', at: daysAgo(900) })).toEqual(['1 bob 1']);
  });

  test('has one event left of each user, which it does not list', async () => {
    const counts = await Promise.all(
      ['score_events', 'score_keys', 'standings', 'rankings'].map((table) => rowsOf(board, table)),
    );
    expect(counts).toEqual([6, 4, 10, 5]);
    const { edges } = await run(
      'query ($board: ID!) { scoreEvents(board: $board) { edges { node { value } } } }',
      { board: board.id },
    );
    expect(edges.map((edge: { node: { value: number } }) => edge.node.value)).toEqual([1, 1, 30, 30]);
    expect(await findTraces(deployment, /old-receipt/)).toEqual([]);
  });

  test.each(['DAY', 'WEEK', 'HOT'])(
    'says that an old %s ranking is gone, rather than empty',
    async (period) => {
      await expect(board.lines({ period, at: daysAgo(60) })).rejects.toThrow(
        /NOT_FOUND.*deleted under keepDays/,
      );
      const take =
        'mutation ($board: ID!, $period: Period!, $at: DateTime!) { takeSnapshot(board: $board, period: $period, at: $at) { id } }';
      await expect(run(take, { board: board.id, period, at: daysAgo(50) })).rejects.toThrow(
        /keepDays|HOT never ends/,
      );
    },
  );

  test('refuses to void old scores', async () => {
    for (const id of oldIds)
      expect(await node.backend.refusal(VOID, { id })).toMatchObject({
        code: 'NOT_FOUND',
        message: expect.stringContaining('keepDays'),
      });
  });

  test('refuses old scores and seasons, also once keepDays is taken away, so a retry never counts twice', async () => {
    await board.update({ keepDays: null });
    const again = { userId: 'ann', value: 60, occurredAt: daysAgo(60), idempotencyKey: 'day 60' };
    expect((await board.refusal([again])).message).toContain(
      'from before 2027-01-04T00:00:00.000Z have been deleted',
    );
    const season = { key: 'old', startsAt: daysAgo(95), endsAt: daysAgo(80) };
    expect((await node.backend.refusal(ADD_SEASON, { board: board.id, season })).message).toContain(
      'keepDays',
    );
  });

  test("exports a user's summary as the score that it is", async () => {
    const { stdout } = await rankwire(['export', 'user', 'ann'], deployment.environment);
    const { scores, summarizedScores } = JSON.parse(stdout);
    expect(summarizedScores).toEqual([]);
    expect(scores).toMatchObject([{ value: 50 }, { value: 30 }, { value: 1 }]);
  });

  test('leaves no trace of an erased user', async () => {
    await run('mutation { deleteUser(userId: "gone-user") }');
    await eventually(async () => expect(await findTraces(deployment, /gone-user/)).toEqual([]));
    expect(await board.lines()).toEqual(['1 ann 231']);
  });
});

test('keepDays is 35 or more, and a board that has lost nothing takes older scores again without it', async () => {
  const { message } = await node.backend.refusal(CREATE_BOARD, { input: { id: 'short', keepDays: 34 } });
  expect(message).toContain('input.keepDays');
  const board = await TestBoard.create(node.backend, { keepDays: 35 });
  const old = { userId: 'ann', value: 1, occurredAt: daysAgo(100) };
  expect((await board.refusal([old])).message).toContain("older than the board's keepDays");
  await pruned();
  await board.update({ keepDays: null });
  await board.submit([old]);
  expect(await board.lines()).toEqual(['1 ann 1']);
});

test('a ranking is kept until its snapshot has been taken, and the tables level off', async () => {
  const board = await TestBoard.create(node.backend, {
    periods: ['WEEK', 'ALL_TIME'],
    keepDays: 35,
    graceSeconds: 60 * 86_400,
  });
  const events = [];
  for (let week = 1; week <= 13; week++) {
    await board.score({ ann: 1, bob: 2 }, { idempotencyKey: `week ${week}` });
    deployment.clock.advance(7 * DAY);
    await eventually(async () => {
      deployment.clock.advance(600_000);
      expect(await rowsOf(board, 'ranking_snapshots')).toBe(Math.max(0, week - 9));
      expect(await rowsOf(board, 'score_keys')).toBe(2 * Math.min(week, 9));
      expect(await rowsOf(board, 'score_events')).toBe(2 * Math.min(week, 10));
    });
    events.push(await rowsOf(board, 'score_events'));
  }
  expect(events.slice(-3)).toEqual([20, 20, 20]);
  expect(await board.lines()).toEqual(['1 bob 26', '2 ann 13']);
});

test('through voids, bans and erasures, a pruned board ranks as one that keeps everything does', async () => {
  const users = ['a', 'b', 'c', 'd'].map((name) => `twin-${name}`);
  const score = fc.record({
    userId: fc.constantFrom(...users),
    value: fc.integer({ min: -1, max: 3 }),
    subscore: fc.integer({ min: 0, max: 1 }),
    days: fc.nat(11).map((steps) => 1 + steps * 9),
    segments: fc.subarray(['north', 'south']),
  });
  const batches = fc.sample(fc.array(score, { minLength: 30, maxLength: 30 }), { seed: 21, numRuns: 3 });
  const kinds = [{ teams: true }, { aggregation: 'BEST', order: 'LOW_FIRST' }, { aggregation: 'LATEST' }];
  const times = [1, 19, 45, 70, 100].map(daysAgo);
  const twins: TestBoard[][] = [];
  for (const kind of kinds) {
    const create = () =>
      TestBoard.create(node.backend, { subscoreOrder: 'HIGH_FIRST', graceSeconds: 0, ...kind });
    twins.push([await create(), await create()]);
  }
  const season = { key: 'one', startsAt: daysAgo(75), endsAt: daysAgo(10) };
  for (const { id } of twins.flat()) await run(ADD_SEASON, { board: id, season });
  await run(UPSERT_USERS, { users: users.map((id) => ({ id })) });
  await run(UPSERT_TEAMS, { teams: [{ id: 'red' }, { id: 'blue' }] });

  const recentIds: string[] = [];
  for (const [round, batch] of batches.entries()) {
    const memberships = users.map((userId, index) => ({
      userId,
      teamId: (index + round) % 2 ? 'red' : 'blue',
    }));
    await run(SET_MEMBERSHIPS, { memberships });
    const scores = batch.map(({ days, ...rest }, index) => ({
      ...rest,
      occurredAt: daysAgo(days),
      metadata: { round, index },
    }));
    for (const board of twins.flat()) {
      const results = await board.submit(scores);
      for (const [index, { days }] of batch.entries()) {
        if (index % 10 === 0) await run(VOID, { id: results[index].event.id });
        else if (days < 30 && index % 10 > 2) recentIds.push(results[index].event.id);
      }
    }
  }

  const expectSame = async () => {
    for (const [kind, pair] of twins.entries()) {
      const views = ['WEEK', 'MONTH', 'YEAR', 'ALL_TIME', 'SEASON'].flatMap((period) =>
        times
          .slice(0, { WEEK: 2, ALL_TIME: 1, SEASON: 1 }[period])
          .flatMap((at) =>
            [undefined, 'north'].flatMap((segment) =>
              (kind === 0 ? [false, true] : [false]).map((teams) => ({ period, at, segment, teams })),
            ),
          ),
      );
      const read = (board: TestBoard) =>
        Promise.all(
          views.map(async (view) => [
            view,
            await board.read(
              `entries { rank score subscore reachedAt ${view.teams ? '' : 'metadata'} entrant { id } }`,
              view,
            ),
          ]),
        );
      expect(await read(pair[0]!)).toEqual(await read(pair[1]!));
    }
  };
  const moderate = (mutation: string, userId: string) =>
    run(`mutation { ${mutation}(userId: "${userId}") { id } }`);

  await moderate('banUser', users[0]!);
  for (const keepDays of [70, 35]) {
    for (const [board] of twins) await board!.update({ keepDays });
    await pruned();
  }
  for (const [board, whole] of twins)
    expect(await rowsOf(board!, 'score_events')).toBeLessThan(await rowsOf(whole!, 'score_events'));
  await expectSame();
  await moderate('unbanUser', users[0]!);
  await moderate('banUser', users[1]!);
  await expectSame();
  for (const id of recentIds) await run(VOID, { id });
  await moderate('unbanUser', users[1]!);
  await run(`mutation { deleteUser(userId: "${users[2]}") }`);
  await deployment.emptyRedis();
  await eventually(expectSame);
});

test('history that is taken late leaves out HOT ranks whose days are pruned meanwhile', async () => {
  deployment.clock.set('2027-07-07T08:00:00Z');
  const board = await TestBoard.create(node.backend, {
    periods: ['HOT', 'ALL_TIME'],
    hotDays: 31,
    hotDecay: 1,
    historyDays: 30,
    keepDays: 35,
  });
  await board.score({ ann: 100 }, { occurredAt: daysAgo(28) });
  await board.score({ ann: 1 });
  await pruned();
  const setPruning = (dueAt: number) =>
    deployment.sql('UPDATE prunings SET due_at = ? WHERE board = (SELECT serial FROM boards WHERE id = ?)', [
      dueAt,
      board.id,
    ]);
  // As after downtime, when both catch up: the first day has been begun, and pruning overtakes it.
  await setPruning(deployment.clock.now() + 100 * DAY);
  const inserts = await holdTable(deployment, 'history_ranks');
  deployment.clock.advance(15 * DAY);
  await inserts.awaitedBy('INSERT%INTO history_ranks%');
  await setPruning(0);
  await pruned();
  await inserts.release();

  const scoresIn = async (period: string) => {
    const { entries } = await board.read('entries { history { score } }', { period });
    return entries[0].history.map(({ score }: { score: number }) => score);
  };
  await eventually(async () => expect(await scoresIn('ALL_TIME')).toEqual(Array(15).fill(101)));
  expect(await scoresIn('HOT')).toEqual(Array(8).fill(1));
});

test('no snapshot is stored of a ranking that is pruned while it is being taken', async () => {
  const board = await TestBoard.create(node.backend, { periods: ['DAY'] });
  const at = daysAgo(60);
  await board.score({ ann: 1 }, { occurredAt: at });
  const inserts = await holdTable(deployment, 'drafts');
  const outcome = run(TAKE, { board: board.id, at }).catch(String);
  await inserts.awaitedBy('INSERT%INTO drafts%');
  await board.update({ keepDays: 35 });
  await eventually(async () => {
    deployment.clock.advance(5000);
    expect(await rowsOf(board, 'standings')).toBe(0);
  });
  await inserts.release();

  expect(await outcome).toMatch(/UNAVAILABLE/);
  expect(await rowsOf(board, 'ranking_snapshots')).toBe(0);
});
