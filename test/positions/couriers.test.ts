import fc from 'fast-check';
import { at, haversine, times } from '../stores/support';
import type { Data, Variables } from '../support/client';
import { useDeployment, type Node } from '../support/deployment';
import { eventually } from '../support/eventually';
import { Proxy } from '../support/proxy';

const REPORT = `mutation ($fleet: ID!, $couriers: [CourierInput!]!, $ttlSeconds: Int! = 120) {
  reportCouriers(fleet: $fleet, couriers: $couriers, ttlSeconds: $ttlSeconds) }`;
const nearby = (operation: string, field: string) =>
  `${operation} ($fleet: ID!, $near: LocationInput!, $radiusMeters: Float! = 5000, $first: Int! = 20) {
    ${field}(fleet: $fleet, near: $near, radiusMeters: $radiusMeters, first: $first) {
      courierId location { latitude longitude } distanceMeters seenAt } }`;
const NEARBY = nearby('query', 'nearbyCouriers');
const WATCH = nearby('subscription', 'nearbyCouriersChanged');
const TOKEN = `mutation ($fleet: ID!, $id: ID!, $ttlSeconds: Int! = 3600) {
  createTrackingToken(fleet: $fleet, courierId: $id, ttlSeconds: $ttlSeconds) }`;
const TRACK =
  'subscription ($token: String!) { courierMoved(token: $token) { location { latitude longitude } } }';

const deployment = useDeployment();
const redis = new Proxy(deployment.environment.REDIS_URL!);
let writer: Node;
let reader: Node;
let fleet: string;
let fleets = 0;
beforeAll(async () => {
  writer = await deployment.startNode();
  reader = await deployment.startNode({ REDIS_URL: await redis.listen() });
});
beforeEach(() => (fleet = `fleet:{${fleets++}}`));
afterAll(() => redis.close());

const near = at(10, 10);
const courier = (id: string, latitude: number, longitude = 10) => ({ id, location: at(latitude, longitude) });
const report = (couriers: Data[], ttlSeconds?: number) =>
  writer.backend.run(REPORT, { fleet, couriers, ttlSeconds });
const idsOf = (couriers: Data[]) => couriers.map(({ courierId }) => courierId);
const search = (variables: Variables = {}) => reader.backend.run(NEARBY, { fleet, near, ...variables });
const find = async (variables?: Variables) => idsOf(await search(variables));

test('couriers are found nearest first, at their exact last position, in their own fleet', async () => {
  expect(
    await report([courier('b', 10.5), courier('a', 10.02), courier('b', 10.0123456789), courier('far', 11)]),
  ).toBe(3);
  const [first, second, ...rest] = await search();
  expect([first.courierId, first.location, second.courierId, rest]).toEqual([
    'b',
    at(10.0123456789, 10),
    'a',
    [],
  ]);
  expect(first.distanceMeters).toBeCloseTo(haversine(near, first.location), 4);
  expect(Math.abs(Date.parse(first.seenAt) - deployment.clock.now())).toBeLessThan(60_000);
  expect(await find({ fleet: 'another' })).toEqual([]);
});

test('a silent courier expires by its own time to live, and is removed from Redis', async () => {
  await report([courier('brief', 10)], 100);
  await report([courier('long', 10.01)], 1000);
  deployment.clock.advance(100_000);
  expect(await find()).toEqual(['long']);
  const [index] = await deployment.redisKeys(`*${fleets - 1}%7d}:index`);
  expect(await deployment.redis.zcard(index!)).toBe(1);
  for (const key of await deployment.redisKeys('*fleet*'))
    expect(await deployment.redis.pttl(key)).toBeGreaterThan(0);
});

test.each([
  [
    { couriers: [courier('ok', 10), courier('lost', 122.2, 31)] },
    /^couriers\[1\]\.location\.latitude.*"lost"/,
  ],
  [{ couriers: [courier('ok', 10), courier('', 10)] }, /^couriers\[1\]\.id/],
  [{ couriers: [courier('ok', 10)], ttlSeconds: 0 }, /^ttlSeconds/],
  [{ couriers: [courier('ok', 10)], ttlSeconds: 86_401 }, /^ttlSeconds/],
  [{ couriers: times(1001, (n) => courier(`c${n}`, 10)) }, /^couriers/],
])('a bad report changes nothing (%#)', async (variables, message) => {
  expect(await writer.backend.refusal(REPORT, { fleet, ...variables })).toEqual({
    code: 'BAD_USER_INPUT',
    message: expect.stringMatching(message),
  });
  expect(await find()).toEqual([]);
});

test('fleets are for the backend', async () => {
  const ann = writer.as('ann');
  expect((await ann.refusal(NEARBY, { fleet, near })).code).toBe('FORBIDDEN');
  expect((await ann.refusal(REPORT, { fleet, couriers: [] })).code).toBe('FORBIDDEN');
  expect((await ann.refusal(TOKEN, { fleet, id: 'a' })).code).toBe('FORBIDDEN');
  expect((await ann.subscribe(WATCH, { fleet, near }).failure())[0].extensions.code).toBe('FORBIDDEN');
});

test('a crowd on one point is in order of id', async () => {
  const crowd = times(1500, (n) => courier(`c${String(n).padStart(4, '0')}`, 10.001));
  await report(crowd.slice(750));
  await report(crowd.slice(0, 750));
  expect(await find({ first: 100 })).toEqual(crowd.slice(0, 100).map(({ id }) => id));
});

test('a courier is found in the middle of a crowd that has expired', async () => {
  for (const batch of ['a', 'b', 'c'])
    await report(
      times(1000, (n) => courier(`${batch}${n}`, 10)),
      100,
    );
  await report([courier('last', 10)], 1000);
  expect(await find()).toHaveLength(20);
  deployment.clock.advance(100_000);
  expect(await find()).toEqual(['last']);
});

test.each(['index', 'expiries', 'members'])(
  "losing a fleet's %s never shows a courier twice or where it was",
  async (key) => {
    await report([courier('a', 10.01), courier('b', 10.02)]);
    await deployment.emptyRedis(`*}:${key}`);
    await report([courier('a', 10.03)]);
    expect((await search()).map(({ location }: Data) => location)).toEqual([at(10.03, 10)]);
  },
);

test('searches among moving couriers agree with brute force', async () => {
  const offset = fc.noBias(fc.integer({ min: -1e6, max: 1e6 })).map((n) => n / 2e7);
  const place = fc
    .tuple(fc.constantFrom(at(10, 10), at(84.9, 0), at(0, 180)), offset, offset)
    .map(([centre, up, right]) => {
      const longitude = centre.longitude + right;
      return at(centre.latitude + up, longitude > 180 ? longitude - 360 : longitude);
    });
  const places = new Map<string, Data>();
  for (let seed = 1; seed <= 3; seed++) {
    const couriers = fc
      .sample(place, { seed, numRuns: 900 })
      .map((location, n) => ({ id: `c${n * seed}`, location }));
    await report(couriers, 3600);
    for (const { id, location } of couriers) places.set(id, location);
    await fc.assert(
      fc.asyncProperty(
        place,
        fc.constantFrom(200, 3000, 3e7),
        fc.constantFrom(1, 20, 100),
        async (from, radiusMeters, first) => {
          const expected = [...places]
            .map(([id, location]) => ({ id, meters: haversine(from, location) }))
            .filter(({ meters }) => meters <= radiusMeters)
            .sort((a, b) => a.meters - b.meters);
          expect(await find({ near: from, radiusMeters, first })).toEqual(
            expected.slice(0, first).map(({ id }) => id),
          );
        },
      ),
      { seed, numRuns: 25 },
    );
  }
});

describe('nearbyCouriersChanged', () => {
  test('follows couriers that come, move, leave and fall silent', async () => {
    const events = reader.backend.subscribe(WATCH, { fleet, near, first: 2 });
    expect(await events.next()).toEqual([]);
    for (const [couriers, ids] of [
      [
        [courier('a', 10.01), courier('b', 10.02), courier('c', 10.03)],
        ['a', 'b'],
      ],
      [[courier('c', 10)], ['c', 'a']],
      [[courier('a', 20)], ['c', 'b']],
    ] as Data) {
      await report(couriers);
      await events.settle((event) => expect(idsOf(event)).toEqual(ids));
    }
    deployment.clock.advance(120_000);
    await events.settle((event) => expect(event).toEqual([]));
    events.stop();
  });

  test('agrees with a fresh query after lost messages and after the loss of Redis', async () => {
    const events = reader.backend.subscribe(WATCH, { fleet, near });
    await report([courier('a', 10.01)]);
    await events.settle((event) => expect(idsOf(event)).toEqual(['a']));
    for (const link of redis.links) link.dropsReplies = link.sent.includes('ssubscribe');
    await report([courier('b', 10)]);
    const fresh = await search();
    await events.settle((event) => expect(event).toEqual(fresh));
    await deployment.emptyRedis();
    await events.settle((event) => expect(event).toEqual([]));
    events.stop();
  });
});

describe('a tracking token', () => {
  test('shows anyone its one courier, null while that is silent, and ends with its time', async () => {
    const token = await writer.backend.run(TOKEN, { fleet, id: 'a', ttlSeconds: 600 });
    const events = reader.anonymous.subscribe(TRACK, { token });
    expect(await events.next()).toBeNull();
    await report([courier('b', 1)]);
    await writer.backend.run(REPORT, { fleet: 'another', couriers: [courier('a', 2)] });
    for (const latitude of [3, 4]) {
      await report([courier('a', latitude)]);
      expect(await events.next()).toEqual({ location: at(latitude, 10) });
    }
    deployment.clock.advance(120_000);
    expect(await events.next()).toBeNull();
    deployment.clock.advance(480_000);
    await eventually(() => expect(events.isComplete).toBe(true));
    const [error] = await reader.anonymous.subscribe(TRACK, { token }).failure();
    expect([error.extensions.code, error.message]).toEqual([
      'UNAUTHENTICATED',
      'The tracking token has expired.',
    ]);
  });

  test('is no access token, and an access token is none of these', async () => {
    const token = await writer.backend.run(TOKEN, { fleet, id: 'a' });
    expect((await writer.client({ token }).refusal('{ me { id } }')).code).toBe('UNAUTHENTICATED');
    for (const wrong of [writer.as('ann').credentials.token, `${token}A`, '']) {
      const [error] = await reader.anonymous.subscribe(TRACK, { token: wrong }).failure();
      expect(error.extensions.code).toBe('UNAUTHENTICATED');
    }
  });
});

test("a courier who crosses into another cell during a fleet's first search is found", async () => {
  const crowd = times(90, (index) => courier(`still-${index}`, 51.5, -0.001 - index * 0.0003));
  for (let round = 0; round < 10; round++) {
    fleet = `crossing-${round}`;
    await report([...crowd, courier('mover', 51.5, -0.0001)]);
    const [found] = await Promise.all([
      find({ near: at(51.5, 0), first: 100 }),
      report([courier('mover', 51.5, 0.0001)]),
    ]);
    expect(found).toHaveLength(91);
  }
});
