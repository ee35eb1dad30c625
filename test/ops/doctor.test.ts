import { judgeVariables, readVariables } from '../../src/admin/doctor/mysql';
import { judgeZoneData } from '../../src/admin/doctor/node';
import { useDeployment, type Node } from '../support/deployment';
import { TestBoard } from '../support/rankings';
import { startSingleRedis } from '../support/redis-servers';
import { expectJobsToRun, listenTo, rankwire, withDeployment } from './support';

const deployment = useDeployment();
let node: Node;
let board: TestBoard;

beforeAll(async () => {
  node = await deployment.startNode();
  board = await TestBoard.create(node.backend);
  await board.submit(Array.from({ length: 500 }, (_, index) => ({ userId: `u${index}`, value: index })));
  await board.lines();
});

test("passes a sound deployment, and lists its own keys and no other's", async () => {
  const stranger = `${deployment.name}:stranger`;
  await deployment.redis.set(stranger, 'x'.repeat(500_000));
  const { status, output } = await rankwire(deployment, ['doctor']);
  expect(output).toMatch(/ok +innodb_flush_log_at_trx_commit is 1/);
  expect(output).toMatch(/biggest keys, of \d+:\n +[\d.]+ KiB +\{scores-\d\}:ranking:\d+:all:places/);
  // Which of an idle node's keys lead depends on the second that is sampled.
  expect(output).toMatch(/hottest keys, in a sample of \d+ commands:\n +\d+ +\S/);
  expect(output).toContain(`Its time-zone data is ${process.versions.tz}`);
  expect(output).not.toContain('stranger');
  expect(status).toBe(0);
});

test('warns of Redis settings and of migrations to come, and changes nothing', async () => {
  const redis = await startSingleRedis({
    config: ['maxmemory-policy volatile-lru', 'lazyfree-lazy-expire no'],
  });
  await withDeployment({ REDIS_URL: redis.url }, async (fresh) => {
    const { status, output } = await rankwire(fresh, ['doctor']);
    // The tests' own MySQL runs without the doublewrite buffer, for speed.
    const warnings = output.slice(output.indexOf('MySQL\n')).match(/(?<=warn +)(?!innodb_doublewrite)\S+/g);
    expect(warnings).toEqual(['0', 'maxmemory-policy', 'lazyfree-lazy-expire']);
    expect([status, await fresh.sql('SHOW TABLES'), await fresh.redisKeys()]).toEqual([0, [], []]);
  }).finally(() => redis.stop());
});

test('reports on one server when the other fails', async () => {
  const redis = await startSingleRedis();
  await redis.stop();
  expect(await rankwire(deployment, ['doctor'], { REDIS_URL: redis.url })).toEqual({
    status: 1,
    output: expect.stringMatching(/migrations have run[^]*Redis\n +fail +It does not answer/),
  });
});

// These settings are global, and other tests share the server.
test.each([
  [{ version: '8.4.2' }, []],
  [{ version: '11.4.1-MariaDB' }, []],
  [{ version: '5.7.44' }, ['version']],
  [{ version: '10.6.18-MariaDB-log' }, ['version']],
  [{ innodb_flush_log_at_trx_commit: '2' }, ['innodb_flush_log_at_trx_commit']],
  [{ log_bin: 'ON', binlog_format: 'STATEMENT' }, ['binlog_format']],
  [{ read_only: 'ON' }, ['read_only']],
  [{ innodb_read_only: 'ON' }, ['innodb_read_only']],
  [{ transaction_read_only: 'ON' }, ['transaction_read_only']],
  [{ tx_read_only: 'ON' }, ['tx_read_only']],
])('with %j in MySQL, fails %j', async (changes, names) => {
  const variables = await readVariables(node.app.services.platform.database);
  const findings = judgeVariables(new Map([...variables, ...Object.entries(changes)]), 0);
  expect(findings.filter(({ level }) => level === 'fail').map(({ text }) => text.split(' ')[0])).toEqual(
    names,
  );
});

test("warns of Node.js 20.19's time-zone data, which is an hour off for Vancouver", () => {
  expect(['2025a', '2030a'].map((version) => judgeZoneData(version).level)).toEqual(['warn', 'ok']);
});

test('a Redis user without channels fails, and no node starts with it', async () => {
  const redis = await startSingleRedis();
  const { client, port } = redis.servers[0]!;
  const environment = { REDIS_URL: `redis://app:secret@127.0.0.1:${port}` };
  try {
    await client.call(
      'ACL',
      'SETUSER',
      'app',
      'on',
      '>secret',
      `~${deployment.name}:*`,
      '+@all',
      '-@dangerous',
      '+info',
    );
    expect(await rankwire(deployment, ['doctor'], environment)).toEqual({
      status: 1,
      output: expect.stringMatching(/fail .*may not publish/),
    });
    await expect(deployment.startNode(environment)).rejects.toThrow('may not publish');

    await client.call('ACL', 'SETUSER', 'app', `&${deployment.name}:*`);
    expect((await rankwire(deployment, ['doctor'], environment)).status).toBe(0);
    // The job must be run by the restricted node.
    await node.stop();
    const restricted = await deployment.startNode(environment);
    await listenTo(restricted, restricted.app.services.platform.keys.of('test'))();
    await expectJobsToRun(deployment, restricted);
    await restricted.stop();
  } finally {
    await redis.stop();
  }
});
