import type { CommandRun } from '../measure/command';
import { byPart, totalOf, type Processes } from '../measure/cpu';
import { httpLoad } from '../measure/http-load';
import { whilePacing } from '../measure/loops';
import { sample, sizedByRate, type Run, type Sample } from '../measure/sample';
import type { SystemName } from '../options';
import type { Size } from '../systems/lab';
import type { Server } from '../systems/server';
import type { Contender, Row, Timing, Trial } from '../trial';
import type { Work } from '../work';

export const WRITES_PER_SECOND = 1000;

/** How many times Rankwire's CPU a peer is to need. */
export interface Targets {
  nakama?: number;
  mercurius?: number;
  plain?: number;
  /** The most CPU that a request may take. */
  microseconds?: number;
}

/** One kind of request on one system. */
interface Driver {
  name: string;
  server?: Server;
  processes: Processes;
  load(count: number): Promise<Run>;
  sendOne(index: number): Promise<unknown>;
}

async function driversOf({ lab, options }: Trial, work: Work, row: Versus): Promise<Driver[]> {
  const { size, systems, connections = options.connections } = row;
  const drivers: Driver[] = [];
  for (const server of await lab.servers(size, systems)) {
    const next = await work.graphql(server, options);
    drivers.push({
      name: server.name,
      server,
      processes: server.processes,
      load: (count) => httpLoad(server.client, next, count, connections),
      sendOne: () => server.client.ask(next()),
    });
  }
  const { nakama } = lab;
  if (nakama && work.nakama) {
    const send = await work.nakama(nakama, options);
    drivers.push({
      name: 'nakama',
      processes: nakama.processes,
      load: (count) => nakama.load(send, count, connections),
      sendOne: send,
    });
  }
  return drivers;
}

function alone(driver: Driver, least: number): Contender {
  return {
    ...driver,
    time: sizedByRate(least, (count) => sample(driver.processes, () => driver.load(count))),
  };
}

/**
 * Reads beside steady writes, less the writes' CPU. That is taken at what a write costs at full load, its
 * cheapest: writes on an idle server share fewer commits, and subtracting their cost would flatter the reads.
 */
function underWrites(reads: Driver, writes: Driver, least: number): Contender {
  const timeWrites = alone(writes, least).time;
  let written: Run;
  let readCount: number;
  const timeBoth = sizedByRate(least, (count) =>
    sample(reads.processes, async () => {
      const [paced, run] = await whilePacing(
        WRITES_PER_SECOND,
        (index) => writes.sendOne(index),
        () => reads.load(count),
      );
      [written, readCount] = [paced, run.count];
      return run;
    }),
  );
  const time = async (seconds: number): Promise<Sample> => {
    const write = await timeWrites(seconds);
    const both = await timeBoth(seconds);
    return {
      ...both,
      cpu: byPart((part) => both.cpu[part] - (write.cpu[part] * written.count) / readCount),
      notes: { 'writes/s': written.count / written.seconds, 'µs with the writes': totalOf(both.cpu) },
    };
  };
  return { ...reads, time };
}

export function recordRatios(trial: Trial, timings: Timing[], targets: Targets): void {
  const ours = timings.find(({ name }) => name === 'rankwire');
  if (!ours) return;
  const record = (name: string, value: number, atLeast: number | undefined): void =>
    trial.figure(name, value, 'x', atLeast === undefined ? undefined : { atLeast });
  for (const peer of ['nakama', 'mercurius', 'plain'] as const) {
    const theirs = timings.find(({ name }) => name === peer);
    if (!theirs) continue;
    // On a noisy machine the subtracted writes can outweigh the reads, and then there is no ratio to give.
    const ratio = theirs.totalCpu > 0 && ours.totalCpu > 0 ? theirs.totalCpu / ours.totalCpu : Number.NaN;
    record(`CPU, ${peer} to ours`, ratio, targets[peer]);
  }
  if (targets.microseconds) trial.figure('CPU', ours.totalCpu, 'µs', { atMost: targets.microseconds });
  const baseline = timings.find(({ name }) => name === 'baseline');
  if (baseline) trial.figure('CPU, ours to the baseline', ours.totalCpu / baseline.totalCpu, 'x');
}

export function recordWriteRate(trial: Trial, rate: number): void {
  trial.figure('Writes kept up with', rate, 'a second', { atLeast: 0.95 * WRITES_PER_SECOND });
}

export interface Versus {
  id: string;
  title: string;
  work: Work;
  /** Writes that go on meanwhile. */
  beside?: Work;
  size?: Size;
  /** Those that can do the work, if not all. */
  systems?: SystemName[];
  /** Requests in flight, if not the usual number. */
  connections?: number;
  targets: Targets;
}

/** A row that puts the same work on Rankwire and on its peers. */
export function versus(row: Versus): Row {
  const { id, title, work, beside, connections, targets } = row;
  return {
    id,
    title,
    async run(trial) {
      const least = 2 * (connections ?? trial.options.connections);
      const drivers = await driversOf(trial, work, row);
      const writers = beside && (await driversOf(trial, beside, row));
      const contenders = drivers.map((driver, index) =>
        writers ? underWrites(driver, writers[index]!, least) : alone(driver, least),
      );
      const timings = await trial.compare(contenders);
      recordRatios(trial, timings, targets);
      // Fewer writes would make the reads easier to cache.
      const kept = timings.find(({ name }) => name === 'rankwire')?.notes?.['writes/s'];
      if (kept !== undefined) recordWriteRate(trial, kept);
    },
  };
}

/** A row that puts the same work on Rankwire with the usual data and with the large. */
export function scaling(id: string, title: string, { graphql }: Work, atMost: number): Row {
  return {
    id,
    title,
    async run(trial) {
      const contenders: Contender[] = [];
      for (const size of ['usual', 'large'] as const) {
        const server = await trial.lab.rankwire(size);
        contenders.push(trial.contender(server, await graphql(server, trial.options), `rankwire, ${size}`));
      }
      const [usual, large] = await trial.compare(contenders);
      trial.figure('CPU, large to usual', large!.totalCpu / usual!.totalCpu, 'x', { atMost });
    },
  };
}

/** Holds a command on the large data against itself on the usual data, which comes first in `runs`. */
export function recordGrowth(trial: Trial, name: string, runs: CommandRun[]): void {
  const { users, factor } = trial.options;
  const [usual, large] = runs as [CommandRun, CommandRun];
  for (const [size, { seconds, peakBytes }] of [
    [users, usual],
    [users * factor, large],
  ] as const) {
    trial.figure(`\`${name}\`, ${size} rows: time`, seconds, 's');
    trial.figure(`\`${name}\`, ${size} rows: peak memory`, peakBytes / 1e6, 'MB');
  }
  trial.figure(`\`${name}\`: time a row, large to usual`, large.seconds / usual.seconds / factor, 'x', {
    atMost: 1.25,
  });
  trial.figure(`\`${name}\`: peak memory, large to usual`, large.peakBytes / usual.peakBytes, 'x', {
    atMost: 1.25,
  });
}
