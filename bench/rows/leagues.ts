// Leagues of 30 on the large data. They go by seasons, so that one seeding serves every row and the last can end it.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ONE_PERIOD, type Board } from '../data/boards';
import { randomIncrement, seededScore, userId, userNumber } from '../data/people';
import { httpLoad } from '../measure/http-load';
import { inBatches, inParallel, paceFor, until, whilePacing } from '../measure/loops';
import { percentile, sample, secondsTaken } from '../measure/sample';
import { converge, withWatchers, type Watcher } from '../measure/sockets';
import { needBoard, needEveryone, needLoaded, needWarmCallers, seederOf } from '../systems/fixtures';
import type { Call } from '../systems/graphql-client';
import type { Server } from '../systems/server';
import type { Contender, Row, Trial } from '../trial';
import { aroundMe } from '../work';
import { checkPage, type Entry } from '../work/checks';
import { ENTRY, write, writeWithoutEntry, type RankingData, type WriteData } from '../work/rankings';
import { recordWriteRate, WRITES_PER_SECOND } from './versus';

const SIZE = 30;
const TIERS = ['Bronze', 'Silver', 'Gold'].map((name) => ({ name, promote: 7, demote: 5 }));
const SETTINGS = { graceSeconds: 0, leagues: { period: 'SEASON', size: SIZE, tiers: TIERS } };
const LEAGUES: Board = { id: 'leagues', periods: ['SEASON'], ...SETTINGS };
const OWN_LEAGUE = `board: "${LEAGUES.id}", period: SEASON, among: LEAGUE`;
const TABLE = `(${OWN_LEAGUE}, pageSize: ${SIZE}) { entries { ${ENTRY} outlook } }`;
/** A prime. Seating users in steps of it spreads the callers over all the leagues. */
const STRIDE = 7919;
/** A contender has up to six runs to warm up. */
const WARMUP_RUNS = 6;
const MOST_FIRST_WRITES = 5000;

function asBackend<T>(server: Server, query: string): Promise<T> {
  return server.client.ask<T>({ query, caller: 'backend' });
}

async function startSeason(server: Server): Promise<string> {
  const key = String(Date.now());
  await asBackend(
    server,
    `mutation { addSeason(board: "${LEAGUES.id}", season: { key: "${key}" }) { key } }`,
  );
  return key;
}

/** Everyone has a seat in the running season, whose key it returns. */
async function needSeats(server: Server): Promise<string> {
  const { size } = server.people;
  const seeder = seederOf(server);
  await needEveryone(server);
  await seeder.board(LEAGUES);
  const query = `{ board(id: "${LEAGUES.id}") { seasons(first: 1) { key } } }`;
  const { board } = await asBackend<{ board: { seasons: { key: string }[] } }>(server, query);
  const key = board.seasons[0]?.key ?? (await startSeason(server));
  await server.seedOnce(`seats of season ${key}`, () =>
    inBatches(0, size, (numbers) => {
      const users = numbers.map((nth) => (nth * STRIDE) % size);
      return seeder.scores(
        LEAGUES,
        users.map((user) => ({ userId: userId(user), value: seededScore(user) })),
      );
    }),
  );
  await needLoaded(server, LEAGUES, 'SEASON');
  await needWarmCallers(server);
  return key;
}

function leagueWrite(caller: number): Call {
  const call = write(caller, LEAGUES);
  return { ...call, query: call.query.replace('WEEK', 'SEASON') };
}

const page: Row = {
  id: 'league-page',
  title: "A league's page of 20, large",
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    await needSeats(server);
    const around = await aroundMe.graphql(server, trial.options);
    const league = (): Call => ({
      query: `{ leaderboard(${OWN_LEAGUE}) { league { tier { name } } entries { ${ENTRY} outlook } } }`,
      caller: server.people.randomCaller(),
      // The last league may have fewer than a page.
      check: ({ leaderboard: { entries } }: RankingData) =>
        checkPage(entries, 1, Math.max(1, entries.length)),
    });
    // As with their profiles, short runs should find the callers known to the server.
    const { callers } = server.people;
    let next = 0;
    const seat = (): Call => ({
      query: `{ leaderboard(${OWN_LEAGUE}) { league { id } } }`,
      caller: next++ % callers,
    });
    await server.warmOnce('seats', () => httpLoad(server.client, seat, callers, 64));
    const [plain, own] = await trial.compare([
      trial.contender(server, around, 'rankwire, 20 around me'),
      trial.contender(server, league, 'rankwire, league'),
    ]);
    trial.figure('CPU, league to 20 around me', own!.totalCpu / plain!.totalCpu, 'x', { atMost: 1.5 });
  },
};

const seatedWrite: Row = {
  id: 'league-write',
  title: "A seated player's write, large",
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    const { people } = server;
    await needSeats(server);
    await needBoard(server, ONE_PERIOD);
    const [plain, seated] = await trial.compare([
      trial.contender(server, () => write(people.randomCaller(), ONE_PERIOD), 'rankwire, no leagues'),
      trial.contender(server, () => leagueWrite(people.randomCaller()), 'rankwire, seated'),
    ]);
    trial.figure('CPU, seated to plain', seated!.totalCpu / plain!.totalCpu, 'x', { atMost: 1.1 });
  },
};

function tableOf(watcher: Watcher): Entry[] {
  return watcher.latest<{ leaderboardChanged: { entries: Entry[] } }>().leaderboardChanged.entries;
}

/** Times each write to each watcher of its player's league. */
async function writeAndListen(trial: Trial, server: Server, watchers: Watcher[]): Promise<void> {
  const { seconds, rounds, warmup } = trial.options;
  const hearers = new Map<number, number[]>();
  const unheard = watchers.map((): { id: string; score: number; answeredAt: number }[] => []);
  let delays: number[] = [];
  const hear = (index: number): void => {
    if (unheard[index]!.length === 0) return;
    const table = tableOf(watchers[index]!);
    unheard[index] = unheard[index]!.filter(({ id, score, answeredAt }) => {
      const isShown = table.some((entry) => entry.user.id === id && entry.score >= score);
      if (isShown) delays.push(performance.now() - answeredAt);
      return !isShown;
    });
  };
  for (const [index, watcher] of watchers.entries()) {
    watcher.onFrame = () => hear(index);
    for (const member of tableOf(watcher).map(({ user }) => userNumber(user.id)))
      hearers.set(member, [...(hearers.get(member) ?? []), index]);
  }
  const send = async (): Promise<void> => {
    const user = server.people.randomCaller();
    const { submitScore } = await server.client.ask<WriteData>(leagueWrite(user));
    for (const index of hearers.get(user) ?? []) {
      unheard[index]!.push({
        id: userId(user),
        score: submitScore.entry.score,
        answeredAt: performance.now(),
      });
      // The event may have come before the answer.
      hear(index);
    }
  };
  const allHeard = (): Promise<void> =>
    until('every write to be heard', () => unheard.every(({ length }) => length === 0));

  await paceFor(3 * warmup, WRITES_PER_SECOND, send);
  await allHeard();
  delays = [];
  const writes = await trial.profiled([server], () =>
    sample(server.processes, () => paceFor(seconds * rounds, WRITES_PER_SECOND, send)),
  );
  await allHeard();
  trial.record('rankwire (each write)', [
    { ...writes, notes: { 'heard/s': delays.length / (seconds * rounds) } },
  ]);

  const fresh: Entry[][] = [];
  await inParallel(watchers.length, 64, async (caller) => {
    fresh[caller] = (
      await server.client.ask<RankingData>({ query: `{ leaderboard${TABLE} }`, caller })
    ).leaderboard.entries;
  });
  await converge(watchers, (watcher, user) => isDeepStrictEqual(tableOf(watcher), fresh[user]));
  trial.figure('Sockets that converged', watchers.length, '');
  recordWriteRate(trial, writes.rate);
  trial.figure("p99 from a write's answer to its league's event", percentile(delays, 0.99), 'ms', {
    atMost: 250,
  });
}

const leagueWatchers: Row = {
  id: 'league-watchers',
  title: 'Sockets that each watch a whole league under 1,000 writes/s, large',
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    await needSeats(server);
    await withWatchers(
      server.client,
      Math.min(trial.options.sockets, server.people.callers),
      (caller) => ({ query: `subscription { leaderboardChanged${TABLE} }`, caller }),
      (watchers) => writeAndListen(trial, server, watchers),
    );
  },
};

async function countOf(server: Server, rows: string): Promise<number> {
  const [found] = await server.databases.sql.query(`SELECT COUNT(*) AS count FROM ${rows}`);
  return (found as { count: number }[])[0]!.count;
}

/** Starts the next season, and waits until this one is settled and nobody waits for a seat. */
async function endSeason(server: Server, key: string): Promise<void> {
  const query = `{ leagueResults(board: "${LEAGUES.id}", key: "${key}", first: 1) { edges { node { outcome } } } }`;
  const isSettled = async (): Promise<boolean> => {
    await sleep(100);
    return (
      (await asBackend<{ leagueResults: { edges: unknown[] } }>(server, query)).leagueResults.edges.length > 0
    );
  };
  await startSeason(server);
  await until('the settlement', isSettled, 600);
  const waiting = `league_periods JOIN league_seats USING (board, starts_at) WHERE state = 'open' AND tier = -1`;
  await until(
    'those who wait to be seated',
    async () => (await sleep(100, countOf(server, waiting))) === 0,
    600,
  );
}

/** A board whose last settled season has a result for everyone. */
export async function needLeagueResults(server: Server): Promise<Board> {
  if ((await countOf(server, "league_periods WHERE state = 'settled'")) === 0)
    await endSeason(server, await needSeats(server));
  return LEAGUES;
}

/** Ends the season while its players go on writing, who then have to wait for their next seats. */
async function settle(trial: Trial, server: Server, key: string): Promise<void> {
  const [writes, seconds] = await whilePacing(
    WRITES_PER_SECOND,
    () => server.client.ask(writeWithoutEntry(server.people.randomCaller(), LEAGUES)),
    () => secondsTaken(() => endSeason(server, key)),
    'open',
  );
  const results = `league_periods JOIN league_results USING (board, starts_at) WHERE shown_key = '${key}'`;
  assert.equal(await countOf(server, results), server.people.size);
  trial.figure("From the period's end until all are settled and seated", seconds, 's', { atMost: 60 });
  trial.figure('p99 of the writes meanwhile', percentile(writes.latencies, 0.99), 'ms', { atMost: 100 });
}

/** Each write is for a user who has not scored since the seeding, so the backend sends them. */
async function compareFirstWrites(trial: Trial, server: Server): Promise<void> {
  const { connections, rounds, warmup } = trial.options;
  const { size, callers } = server.people;
  const runs = 2 * (rounds + (warmup > 0 ? WARMUP_RUNS : 0));
  const count = Math.min(MOST_FIRST_WRITES, Math.floor((size - callers) / runs) - connections);
  let user = callers;
  const contender = ({ id, periods }: Board, name: string): Contender => {
    const next = (): Call => ({
      query: `mutation ($score: ScoreInput!) { submitScore(board: "${id}", score: $score) { entry(period: ${periods[0]}) { rank score } } }`,
      variables: { score: { userId: userId(user++), value: randomIncrement() } },
      caller: 'backend',
    });
    return {
      name,
      server,
      time: () => sample(server.processes, () => httpLoad(server.client, next, count, connections)),
    };
  };
  await needLoaded(server, LEAGUES, 'SEASON');
  const [plain, first] = await trial.compare([
    contender(ONE_PERIOD, 'rankwire, no leagues'),
    contender(LEAGUES, 'rankwire, first of the period'),
  ]);
  trial.figure('CPU, a first write of the period to a plain one', first!.totalCpu / plain!.totalCpu, 'x', {
    atMost: 2,
  });
}

const settlement: Row = {
  id: 'league-settlement',
  title: "A period's settlement under 1,000 writes/s, and first writes of the next, large",
  async run(trial) {
    const server = await trial.lab.rankwire('large');
    await needBoard(server, ONE_PERIOD);
    await settle(trial, server, await needSeats(server));
    await compareFirstWrites(trial, server);
  },
};

export const LEAGUE_ROWS = [page, seatedWrite, leagueWatchers, settlement];
