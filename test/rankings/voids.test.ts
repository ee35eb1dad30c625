import type { Socket } from 'node:net';
import fc from 'fast-check';
import { chunksOf } from '../../src/platform/collections';
import type { Data } from '../support/client';
import { useDeployment, type Node } from '../support/deployment';
import { eventually } from '../support/eventually';
import { Proxy } from '../support/proxy';
import { TestBoard } from '../support/rankings';

const deployment = useDeployment();
const NOON = Date.parse('2026-12-30T12:00:00Z');
let proxy: Proxy;
let nodes: Node[];

beforeAll(async () => {
  deployment.clock.set('2026-12-30T18:00:00Z');
  proxy = new Proxy(deployment.environment.DATABASE_URL!);
  const environment = { DATABASE_URL: await proxy.listen(), WORKER: 'false' };
  nodes = [await deployment.startNode(environment), await deployment.startNode(environment)];
});
afterAll(async () => {
  await Promise.all(nodes.map((node) => node.stop()));
  await proxy.close();
});
afterEach(() => (proxy.onSend = undefined));

const iso = (time: number) => new Date(time).toISOString();
const isSearch = (text: string) => text.includes(') best JOIN') && !text.includes('number > ');

const voidAll = (ids: string[]) =>
  Promise.all(ids.map((id, n) => nodes[n % 2]!.backend.run(`mutation { voidScore(id: "${id}") { id } }`)));

async function submit(board: TestBoard, scores: object[]): Promise<string[]> {
  const results: Data[] = [];
  for (const chunk of chunksOf(scores, 1000))
    results.push(...(await board.submit(chunk.map((score) => ({ userId: 'ann', ...score })))));
  return results.map(({ event }) => event.id);
}

const standingOf = async (board: TestBoard, args = {}) =>
  (await board.read('entries { score reachedAt }', args)).entries;

test.each([20, 150])(
  "%i of a user's newest scores are voided at once on two nodes, with few searches and none under the lock",
  async (count) => {
    const board = await TestBoard.create(nodes[0]!.backend);
    const scores = Array.from({ length: 1000 }, (_, n) => {
      return { value: 1, occurredAt: iso(NOON + n), segments: [`club-${n % 10}`] };
    });
    const ids = await submit(board, scores);

    const inTransaction = new Set<object>();
    const searches: boolean[] = [];
    proxy.onSend = (text, link) => {
      if (text.includes('START TRANSACTION')) inTransaction.add(link);
      if (isSearch(text)) searches.push(inTransaction.has(link));
      if (/COMMIT$|ROLLBACK$/.test(text)) inTransaction.delete(link);
    };
    await voidAll(ids.slice(-count).toReversed());

    const left = 1000 - count;
    expect(await standingOf(board)).toEqual([{ score: left, reachedAt: iso(NOON + left - 1) }]);
    expect(await standingOf(board, { period: 'DAY', segment: 'club-0' })).toEqual([
      { score: left / 10, reachedAt: iso(NOON + left - 10) },
    ]);
    expect(new Set(searches)).toEqual(new Set([false]));
    expect(searches.length).toBeLessThan(count);
  },
);

test('a void whose whole shortlist is voided meanwhile searches again, and passes over a worse new score', async () => {
  const board = await TestBoard.create(nodes[0]!.backend, { aggregation: 'BEST', periods: ['ALL_TIME'] });
  const ids = await submit(
    board,
    Array.from({ length: 200 }, (_, n) => ({ value: n + 1, occurredAt: iso(NOON) })),
  );
  // The search is answered, but the next statement on its connection is held back.
  let paused: Socket | undefined;
  proxy.onSend = (text, link) => {
    if (isSearch(text)) paused ??= link.client.pause();
  };
  const first = voidAll(ids.slice(-1));
  // Until that statement has been sent, one of the other voids could be lent the paused connection.
  await eventually(() => expect(paused?.readableLength).toBeGreaterThan(0));
  await voidAll(ids.slice(80, -1));
  await submit(board, [{ value: 5 }]);
  paused!.resume();
  await first;
  expect(await standingOf(board)).toMatchObject([{ score: 80 }]);
});

test('voids at once leave what the remaining scores alone would have made', async () => {
  const score = fc.record({
    value: fc.integer({ min: -1, max: 30 }),
    occurredAt: fc.integer({ min: -20, max: 5 }).map((hours) => iso(NOON + hours * 3_600_000)),
    segments: fc.constantFrom([], [], [], ['a'], ['a', 'b']),
  });
  const settings = fc.record({
    aggregation: fc.constantFrom('SUM', 'BEST', 'LATEST'),
    order: fc.constantFrom('HIGH_FIRST', 'LOW_FIRST'),
  });
  const history = fc.array(fc.tuple(score, fc.boolean()), { minLength: 110, maxLength: 140 });
  await fc.assert(
    fc.asyncProperty(settings, history, async (input, scores) => {
      const create = () => TestBoard.create(nodes[0]!.backend, { ...input, periods: ['DAY', 'ALL_TIME'] });
      const [voided, plain] = [await create(), await create()];
      const ids = await submit(
        voided,
        scores.map(([each]) => each),
      );
      await voidAll(ids.filter((_, n) => scores[n]![1]));
      await submit(
        plain,
        scores.flatMap(([each, isVoided]) => (isVoided ? [] : each)),
      );
      for (const segment of [null, 'a', 'b'])
        for (const view of [{}, { period: 'DAY' }, { period: 'DAY', at: '2026-12-29T12:00:00Z' }])
          expect(await standingOf(voided, { ...view, segment })).toEqual(
            await standingOf(plain, { ...view, segment }),
          );
    }),
    { numRuns: 5, seed: 16 },
  );
});
