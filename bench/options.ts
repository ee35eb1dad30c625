import { Command, InvalidArgumentError, Option } from 'commander';
import type { NakamaOptions } from './nakama/nakama';

export const SYSTEMS = ['rankwire', 'mercurius', 'nakama', 'plain'] as const;
export type SystemName = (typeof SYSTEMS)[number];

/** More than the 50 pages that are read: Nakama pages by cursor, so under writes the last of a board would come short. */
const FEWEST_USERS = 1200;

const FULL = {
  seconds: 2,
  rounds: 3,
  warmup: 1,
  users: 100_000,
  stores: 100_000,
  factor: 10,
  sockets: 10_000,
  boards: 10_000,
};
const SMOKE = {
  seconds: 0.5,
  rounds: 1,
  warmup: 0,
  users: FEWEST_USERS,
  stores: 1000,
  factor: 2,
  sockets: 100,
  boards: 50,
};

type Sizes = typeof FULL;

interface Flags extends Partial<Sizes> {
  systems: SystemName[];
  connections: number;
  smoke?: boolean;
  list?: boolean;
  baseline?: string;
  keep?: string;
  cpuProf?: string;
  json?: string;
  nakama?: string;
  nakamaPid?: number;
  postgresPid?: number;
  nakamaProtos?: string;
  nakamaKey: string;
}

export interface Options extends Omit<Flags, keyof Sizes | 'nakama'>, Sizes {
  rows: string[];
  nakama?: NakamaOptions;
}

function atLeast(least: number, kind: 'whole number' | 'number' = 'whole number'): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value >= least && (kind === 'number' ? Number.isFinite(value) : Number.isInteger(value)))
      return value;
    throw new InvalidArgumentError(`It must be a ${kind}, ${least} or more.`);
  };
}

function systemList(text: string): SystemName[] {
  const names = text.split(',');
  const chosen = SYSTEMS.filter((name) => names.includes(name));
  if (chosen.length < names.length) throw new InvalidArgumentError(`Choose from ${SYSTEMS.join(', ')}.`);
  return chosen;
}

function loopbackAddress(text: string): string {
  if (/^(127(\.\d+){3}|localhost|\[::1\]):\d+$/.test(text)) return text;
  throw new InvalidArgumentError('It must be HOST:PORT on loopback: its CPU is read on this machine.');
}

export function parseOptions(rowNames: string[]): Options {
  const command = new Command('npm run bench --')
    .description('Measures Rankwire beside its peers, and prints a Markdown report.')
    .argument('[rows...]', 'rows, groups, or "all" (default: main)')
    .option('--list', 'list the rows and groups')
    .option('--smoke', 'every row briefly on small data, to see that it works')
    .addOption(
      new Option('--systems <names>', 'those to compare, with commas')
        .argParser(systemList)
        .default([...SYSTEMS]),
    )
    .option('--seconds <n>', `length of a run (${FULL.seconds})`, atLeast(0.1, 'number'))
    .option('--rounds <n>', `runs of each system, alternated (${FULL.rounds})`, atLeast(1))
    .option('--warmup <n>', `length of a warm-up run; 0 for none (${FULL.warmup})`, atLeast(0, 'number'))
    .option('--connections <n>', 'requests in flight', atLeast(1), 64)
    .option('--users <n>', `users, each on every board (${FULL.users})`, atLeast(FEWEST_USERS))
    .option('--stores <n>', `stores (${FULL.stores})`, atLeast(1000))
    .option('--factor <n>', `how many times larger the large data is (${FULL.factor})`, atLeast(2))
    .option('--sockets <n>', `sockets, and couriers (${FULL.sockets})`, atLeast(10))
    .option('--boards <n>', `boards, where there are many (${FULL.boards})`, atLeast(10))
    .option('--baseline <folder>', 'also measure the Rankwire that is built in this other checkout')
    .option('--keep <folder>', 'keep the seeded data here, and use it again on the same UTC day')
    .option('--cpu-prof <folder>', "write a .cpuprofile of Rankwire's measured runs for each row")
    .option('--json <file>', 'also write the results, with every round, as JSON')
    .option('--nakama <host:port>', "a running Nakama's gRPC address", loopbackAddress)
    .option('--nakama-pid <pid>', 'its process', atLeast(1))
    .option('--postgres-pid <pid>', "its PostgreSQL's main process", atLeast(1))
    .option('--nakama-protos <folder>', 'its source folder, for the .proto files')
    .option('--nakama-key <key>', 'its session.encryption_key', 'defaultencryptionkey')
    .parse();

  const { nakama: address, ...flags } = command.opts<Flags>();
  const { nakamaPid: server, postgresPid: sql, nakamaProtos: sourceDir, nakamaKey: sessionKey } = flags;
  const unknown = command.args.find((name) => !rowNames.includes(name));
  if (unknown) command.error(`error: there is no row or group '${unknown}'; --list shows them`);
  if (address && !(server && sql && sourceDir)) {
    command.error('error: --nakama needs --nakama-pid, --postgres-pid and --nakama-protos');
  }
  return {
    ...(flags.smoke ? SMOKE : FULL),
    ...flags,
    rows: command.args.length > 0 ? command.args : [flags.smoke ? 'all' : 'main'],
    nakama: address && sourceDir ? { address, sourceDir, sessionKey, processes: { server, sql } } : undefined,
  };
}
