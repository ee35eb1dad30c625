// Statements that must read a few rows of a long range. The server's plan decides that, so no result would show it.
import { listEvents } from '../../src/access/audit/storage';
import { TABLES } from '../../src/cli/transfer/tables';
import type { Sql } from '../../src/platform/sql';
import type { Ranking } from '../../src/rankings/model/ranking';
import { listSnapshots, listSnapshotsOfPeriod } from '../../src/rankings/storage/snapshots';
import { selectSetters } from '../../src/rankings/storage/team-events';
import { countThatFitOneRead } from '../../src/rankings/storage/tops';
import { useDeployment, type Node } from '../support/deployment';

const deployment = useDeployment();
const ROWS = 8000;
const padded = (n: number) => String(n).padStart(5, '0');
let node: Node;
let ranking: Ranking;

beforeAll(async () => {
  node = await deployment.startNode({ WORKER: 'false' });
  const { boards, periods } = node.app.services.rankings;
  const board = await boards.require('default');
  ranking = await periods.requested(board, { period: 'DAY' });
  const { serial } = board;
  const fill = async (table: string, columns: string, rowOf: (n: number) => unknown[]) => {
    const rows = Array.from({ length: ROWS }, (_, n) => rowOf(n + 1));
    await deployment.sql(`INSERT INTO ${table} ${columns} VALUES ?`, [rows]);
    await deployment.sql(`ANALYZE TABLE ${table}`);
  };
  await fill('team_events', '', (n) => [serial, 'reds', '', true, n, n]);
  await fill('audit_events', '(id, recorded_at, actor, action, has_reason)', (n) => [n, n, 'root', 'x', 0]);
  await fill('audit_targets', '', (n) => [n, 'board:laps', true]);
  await fill(
    'standings',
    '(board, ranking, entrant_id, score, reached_at, event, has_value, hidden)',
    (n) => [serial, ranking.name, `p${n}`, n, n, n, true, false],
  );
  await fill(
    'ranking_snapshots',
    '(board, period, segment, period_key, id, ends_at, taken_at, total)',
    (n) => [serial, 'DAY', ...(n % 2 ? [padded(n), ranking.key] : ['', padded(n)]), n, 0, 0, 0],
  );
  await deployment.sql("INSERT INTO history_days (board, day, id) VALUES (?, '2026-01-01', 1)", [serial]);
  await fill('history_ranks', '', (n) => [1, false, n % 2 ? 'WEEK' : 'DAY', `p${n}`, n, n]);
});

const rowsReadBy = (work: (sql: Sql) => Promise<unknown>) =>
  node.app.services.platform.database.use(async (sql) => {
    const total = async () => {
      const rows = await sql.query<{ Value: string }>(
        `SHOW SESSION STATUS WHERE Variable_name IN ('Handler_read_next', 'Handler_read_prev', 'Handler_icp_attempts')`,
      );
      return rows.reduce((sum, { Value }) => sum + Number(Value), 0);
    };
    const before = await total();
    await work(sql);
    return (await total()) - before;
  });

test("a team's setter is found without reading its history", async () => {
  const bounds = { board: ranking.board, entrantId: 'reds', segment: undefined, from: 0, to: ROWS };
  expect(await rowsReadBy((sql) => selectSetters(sql, [bounds]))).toBeLessThan(10);
});

test.each([{}, { actor: 'root' }, { action: 'x' }, { target: 'board:laps' }])(
  'a late page of the audit log reads no earlier one, with the filter %j',
  async (filter) => {
    expect(await rowsReadBy((sql) => listEvents(sql, filter, ROWS / 2, 20))).toBeLessThan(100);
  },
);

test('a late page of snapshots reads no earlier one', async () => {
  const middle = padded(ROWS / 2);
  expect(await rowsReadBy((sql) => listSnapshotsOfPeriod(sql, ranking, middle, 20))).toBeLessThan(100);
  expect(await rowsReadBy((sql) => listSnapshots(sql, ranking, { before: middle, take: 20 }))).toBeLessThan(
    100,
  );
});

test('a ranking is known to be large before all of it has been read', async () => {
  expect(await rowsReadBy((sql) => countThatFitOneRead(sql, [ranking]))).toBeLessThan(5100);
});

test("a user's history is exported without reading the others' ranks", async () => {
  const { select } = TABLES.history_ranks!.ofUser!.history!;
  const read = async (sql: Sql) =>
    expect(await sql.query(select, ['p7'])).toMatchObject([{ date: '2026-01-01', period: 'WEEK', rank: 7 }]);
  expect(await rowsReadBy(read)).toBeLessThan(100);
});
