// Each import, and the export of what it imported, at two sizes. No server runs, and each kind and size has an empty database.
import 'reflect-metadata';
import assert from 'node:assert/strict';
import { appendFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { databaseSchema } from '../../src/app/database-schema';
import { createDataSource } from '../../src/platform/data-source';
import { seededScore, userId } from '../data/people';
import { countLines, timeCommand, type CommandRun } from '../measure/command';
import { inBatches } from '../measure/loops';
import { say } from '../progress';
import { startDatabases, type Databases } from '../systems/databases';
import type { Row } from '../trial';
import { recordGrowth } from './versus';

const SECRETS = { API_KEY: 'k'.repeat(32), JWT_SECRET: 's'.repeat(32) };

/** One size of one row. */
class Sitting {
  readonly runs = new Map<string, CommandRun>();
  private env!: Record<string, string>;
  private databaseCount = 0;

  constructor(
    readonly size: number,
    readonly dir: string,
    private readonly databases: Databases,
  ) {}

  async useNewDatabase(): Promise<void> {
    const url = new URL(this.databases.env.DATABASE_URL);
    const name = `transfer_${this.size}_${++this.databaseCount}`;
    await this.databases.sql.query('CREATE DATABASE ??', [name]);
    url.pathname = `/${name}`;
    this.env = { ...this.databases.env, ...SECRETS, DATABASE_URL: url.href };
  }

  async migrate(): Promise<void> {
    const source = await createDataSource(this.env.DATABASE_URL!, databaseSchema()).initialize();
    await source.runMigrations().finally(() => source.destroy());
  }

  run(...args: string[]): Promise<CommandRun> {
    return timeCommand(args, this.env);
  }

  async time(...args: string[]): Promise<void> {
    const [name, run] = [args.slice(0, 2).join(' '), await this.run(...args)];
    say(`  ${name}, ${this.size} rows: ${run.seconds.toFixed(1)} s, ${(run.peakBytes / 1e6).toFixed(0)} MB`);
    this.runs.set(name, run);
  }

  async file(
    name: string,
    head: string,
    lineOf: (index: number) => string,
    count = this.size,
  ): Promise<string> {
    const file = join(this.dir, name);
    await writeFile(file, `${head}\n`);
    await inBatches(
      0,
      count,
      (indexes) => appendFile(file, indexes.map((index) => `${lineOf(index)}\n`).join('')),
      1,
    );
    return file;
  }

  /** Fails unless the export has a header and a line for each row. */
  async exportCsv(kind: string, ...options: string[]): Promise<void> {
    const file = join(this.dir, 'exported.csv');
    await this.time('export', kind, '-o', file, ...options);
    assert.equal(await countLines(file), this.size + 1);
  }

  async bothWays(
    kind: string,
    header: string,
    lineOf: (index: number) => string,
    ...options: string[]
  ): Promise<void> {
    await this.time('import', kind, await this.file(`${kind}.csv`, header, lineOf), ...options);
    await this.exportCsv(kind, ...options);
  }
}

function transferRow(kind: string, title: string, play: (sitting: Sitting) => Promise<void>): Row {
  return {
    id: `transfer-${kind}`,
    title,
    async run(trial) {
      const { users, factor } = trial.options;
      const dir = await mkdtemp(join(tmpdir(), 'rankwire-bench-'));
      const databases = await startDatabases(join(dir, 'databases'));
      const sittings = [users, users * factor].map((size) => new Sitting(size, dir, databases));
      try {
        for (const sitting of sittings) {
          await sitting.useNewDatabase();
          await sitting.migrate();
          await play(sitting);
        }
      } finally {
        await databases.stop();
        await rm(dir, { recursive: true });
      }
      for (const name of sittings[0]!.runs.keys())
        recordGrowth(
          trial,
          name,
          sittings.map(({ runs }) => runs.get(name)!),
        );
    },
  };
}

const people = transferRow(
  'people',
  'Importing and exporting users, follows, memberships and all',
  async (sitting) => {
    const { size, dir } = sitting;
    await sitting.bothWays('users', 'id,nickname', (index) => `${userId(index)},Player ${index}`);
    const folder = join(dir, `all-${size}`);
    await sitting.time('export', 'all', folder);

    // Each follower has twenty follows, spread over all users.
    const followee = (index: number): number =>
      (Math.floor(index / 20) + 1 + ((index * 7919) % (size - 1))) % size;
    await sitting.bothWays(
      'follows',
      'followerId,followeeId',
      (index) => `${userId(Math.floor(index / 20))},${userId(followee(index))}`,
    );
    await sitting.run(
      'import',
      'teams',
      await sitting.file('teams.csv', 'id', (index) => `team-${index}`, Math.ceil(size / 50)),
    );
    await sitting.bothWays(
      'memberships',
      'userId,teamId',
      (index) => `${userId(index)},team-${Math.floor(index / 50)}`,
    );

    await sitting.useNewDatabase();
    await sitting.time('import', 'all', folder);
  },
);

const scores = transferRow(
  'scores',
  'Importing and exporting scores, and exporting their ranking',
  async (sitting) => {
    await sitting.run(
      'import',
      'boards',
      await sitting.file('board.json', '[{"id": "big", "periods": ["ALL_TIME"]}]', String, 0),
    );
    await sitting.bothWays(
      'scores',
      'userId,value',
      (index) => `${userId(index)},${seededScore(index)}`,
      '--board',
      'big',
    );
    await sitting.exportCsv('ranking', '--board', 'big');
  },
);

const catalogs = transferRow('catalogs', 'Importing and exporting items and teams', async (sitting) => {
  for (const kind of ['items', 'teams'])
    await sitting.bothWays(kind, 'id,name', (index) => `${kind}-${index},Number ${index}`);
});

const boards = transferRow('boards', 'Importing and exporting boards', async (sitting) => {
  const lineOf = (index: number): string => `{"id": "level-${index}"}${index < sitting.size - 1 ? ',' : ']'}`;
  const file = await sitting.file('boards.json', '[', lineOf);
  await sitting.time('import', 'boards', file);
  await sitting.time('export', 'boards', '-o', file);
  // The default board is there too.
  assert.equal(JSON.parse(await readFile(file, 'utf8')).length, sitting.size + 1);
});

const stores = transferRow('stores', 'Importing and exporting stores', (sitting) =>
  sitting.bothWays(
    'stores',
    'id,name,latitude,longitude',
    (index) =>
      `store-${index},Store ${index},${40 + (index % 1000) / 1000},${2 + Math.floor(index / 1000) / 1000}`,
  ),
);

export const TRANSFER = [people, scores, catalogs, boards, stores];
