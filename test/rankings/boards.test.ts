import { trackHotDay } from '../../src/rankings/storage/hot-days';
import { findTraces } from '../accounts/traces';
import { useDeployment, type Node } from '../support/deployment';
import { eventually } from '../support/eventually';
import { CREATE_BOARD, TestBoard, UPDATE_BOARD } from '../support/rankings';

const deployment = useDeployment({ DEFAULT_TIME_ZONE: 'Asia/Shanghai' });
let node: Node;
let other: Node;

const DELETE = `mutation ($id: ID!) { deleteBoard(id: $id) }`;
const BOARD = `query ($id: ID!) { board(id: $id) { name periods aggregation timeZone public maxValue graceSeconds metadata } }`;

beforeAll(async () => {
  [node, other] = await Promise.all([deployment.startNode(), deployment.startNode()]);
});

test('a fresh database has the board default, until it is deleted', async () => {
  expect(await node.backend.run(BOARD, { id: 'default' })).toMatchObject({
    periods: ['DAY', 'WEEK', 'MONTH', 'YEAR', 'ALL_TIME', 'HOT'],
    aggregation: 'SUM',
    timeZone: 'Asia/Shanghai',
    public: false,
  });
  await node.backend.run(DELETE, { id: 'default' });
  const restarted = await deployment.startNode();
  expect(await restarted.backend.run(BOARD, { id: 'default' })).toBeNull();
});

test('anonymous callers see public boards only', async () => {
  const [hidden] = await Promise.all(
    ['b-hidden', 'B-open', 'b-open'].map((id) =>
      TestBoard.create(node.backend, { id, public: id.endsWith('open') }),
    ),
  );
  const LIST = `query ($after: String) { boards(first: 1, after: $after) { edges { node { id } } pageInfo { endCursor hasNextPage } } }`;
  const first = await node.anonymous.run(LIST);
  expect(first).toMatchObject({ edges: [{ node: { id: 'B-open' } }], pageInfo: { hasNextPage: true } });
  expect(await node.anonymous.run(LIST, { after: first.pageInfo.endCursor })).toMatchObject({
    edges: [{ node: { id: 'b-open' } }],
    pageInfo: { hasNextPage: false },
  });
  expect((await node.as('ann').run(LIST, { after: first.pageInfo.endCursor })).edges).toEqual([
    { node: { id: 'b-hidden' } },
  ]);

  await expect(hidden!.lines({}, node.anonymous)).rejects.toThrow('UNAUTHENTICATED');
  expect(await hidden!.lines({}, node.as('ann'))).toEqual([]);
});

test('a change keeps what it omits, resets what it nulls, and reaches the other node', async () => {
  const board = await TestBoard.create(node.backend, {
    name: 'Spring',
    maxValue: 5,
    graceSeconds: 9,
    metadata: { a: 1 },
  });
  await other.backend.run(BOARD, { id: board.id });
  await board.update({ maxValue: null, graceSeconds: null, public: true, metadata: { b: [2] } });
  const expected = { name: 'Spring', maxValue: null, graceSeconds: 300, public: true, metadata: { b: [2] } };
  expect(await node.backend.run(BOARD, { id: board.id })).toMatchObject(expected);
  await eventually(async () =>
    expect(await other.backend.run(BOARD, { id: board.id })).toMatchObject(expected),
  );
  expect(await node.backend.refusal(UPDATE_BOARD, { id: 'nothing', changes: {} })).toMatchObject({
    code: 'NOT_FOUND',
  });
  expect(await node.backend.refusal(CREATE_BOARD, { input: { id: board.id } })).toMatchObject({
    code: 'CONFLICT',
  });
});

test.each([
  [{ id: '' }, 'id'],
  [{ periods: [] }, 'periods'],
  [{ periods: ['HOT'], aggregation: 'BEST' }, 'periods'],
  [{ timeZone: 'Mars/Olympus' }, 'timeZone'],
  [{ decimals: 7 }, 'decimals'],
  [{ hotDays: 32 }, 'hotDays'],
  [{ hotDecay: 0 }, 'hotDecay'],
  [{ snapshotSize: 10_000_001 }, 'snapshotSize'],
  [{ historyDays: 367 }, 'historyDays'],
  [{ minValue: 2, maxValue: 1 }, 'minValue'],
  [{ opensAt: '2027-01-02T00:00:00Z', closesAt: '2027-01-01T00:00:00Z' }, 'opensAt'],
])('%j is refused, naming %s', async (settings, field) => {
  expect(await node.backend.refusal(CREATE_BOARD, { input: { id: 'bad', ...settings } })).toMatchObject({
    code: 'BAD_USER_INPUT',
    message: expect.stringContaining(`input.${field}:`),
  });
});

test('a board made again starts empty, on every node, and the old one is cleared away', async () => {
  const board = await TestBoard.create(node.backend, { id: 'again' });
  await board.submit([{ userId: 'old', value: 100, idempotencyKey: 'k', segments: ['s'] }], other.backend);
  await Promise.all(
    ['ALL_TIME', 'HOT'].map((period) => board.lines({ period, segment: 's' }, other.backend)),
  );
  const [{ serial }] = await deployment.sql(`SELECT serial FROM boards WHERE id = 'again'`);

  await node.backend.run(DELETE, { id: 'again' });
  await TestBoard.create(node.backend, { id: 'again' });
  await board.submit([{ userId: 'old', value: 1, idempotencyKey: 'k' }], other.backend);
  for (const { backend } of [node, other]) {
    expect(await board.read('total entries { rank score }', {}, backend)).toEqual({
      total: 1,
      entries: [{ rank: 1, score: 1 }],
    });
  }

  await eventually(async () => {
    for (const table of [
      'standings',
      'score_events',
      'score_keys',
      'rankings',
      'board_segments',
      'hot_days',
      'endings',
    ]) {
      expect(await deployment.sql(`SELECT 1 FROM ${table} WHERE board = ?`, [serial])).toHaveLength(0);
    }
    expect(await deployment.redisKeys(`*:ranking:${serial}:*`)).toEqual([]);
  });
});

test('a HOT load that outlives its board leaves no row', async () => {
  const { id } = await TestBoard.create(node.backend);
  const { platform, rankings } = node.app.services;
  const board = await rankings.boards.require(id);
  const days = () => deployment.sql('SELECT day FROM hot_days WHERE board = ?', [board.serial]);
  await trackHotDay(platform.database, board, '2026-01-01');
  expect(await days()).toEqual([{ day: '2026-01-01' }]);

  await node.backend.run(DELETE, { id });
  await eventually(async () => expect(await days()).toEqual([]));
  await trackHotDay(platform.database, board, '2026-01-02');
  expect(await days()).toEqual([]);
});

test('a deleted board leaves no id in Redis, whichever of its rankings were read', async () => {
  const board = await TestBoard.create(node.backend);
  const inDays = (days: number) => new Date(deployment.clock.now() + days * 86_400_000).toISOString();
  for (const days of [-40, 0])
    await board.score({ 'soon-erased': 1 }, { occurredAt: inDays(days), segments: ['s'] });
  for (const days of [-38, 0, 5]) {
    for (const segment of [null, 's'])
      expect(await board.read('total', { period: 'HOT', at: inDays(days), segment })).toEqual({ total: 1 });
  }

  await node.backend.run(DELETE, { id: board.id });
  await node.backend.run('mutation { deleteUser(userId: "soon-erased") }');
  await eventually(async () => expect(await findTraces(deployment, /soon-erased/)).toEqual([]));
});
