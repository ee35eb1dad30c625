// The exports that no import matches. They read what a server has made, at both sizes, while it is idle.
import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CELEBRITY, userId } from '../data/people';
import { countLines, timeCommand, type CommandRun } from '../measure/command';
import { needCelebrity } from '../systems/fixtures';
import type { Server } from '../systems/server';
import type { Row } from '../trial';
import { needLeagueResults } from './leagues';
import { needWholeSnapshot } from './results';
import { recordGrowth } from './versus';

interface Export {
  /** Seeds what it reads, and returns the command's arguments. */
  prepare(server: Server): Promise<string[]>;
  check(file: string, people: number): Promise<void>;
}

function exportRow(kind: string, title: string, exported: Export): Row {
  return {
    id: `export-${kind}`,
    title,
    async run(trial) {
      const runs: CommandRun[] = [];
      for (const size of ['usual', 'large'] as const) {
        const server = await trial.lab.rankwire(size);
        const file = join(server.dir, 'exported');
        const args = await exported.prepare(server);
        runs.push(await timeCommand(['export', kind, ...args, '-o', file], server.env));
        await exported.check(file, server.people.size);
        await rm(file);
      }
      recordGrowth(trial, `export ${kind}`, runs);
    },
  };
}

async function hasLineForEach(file: string, people: number): Promise<void> {
  // The header is a line too.
  assert.equal(await countLines(file), people + 1);
}

export const EXPORTS = [
  exportRow('snapshot', 'Exporting a snapshot that keeps everyone', {
    prepare: async (server) => ['--board', (await needWholeSnapshot(server)).id, '--period', 'DAY'],
    check: hasLineForEach,
  }),
  exportRow('leagues', "Exporting a season's league results", {
    prepare: async (server) => ['--board', (await needLeagueResults(server)).id],
    check: hasLineForEach,
  }),
  exportRow('user', 'Exporting a user whom all follow', {
    async prepare(server) {
      await needCelebrity(server);
      return [userId(CELEBRITY)];
    },
    async check(file, people) {
      const { followers } = JSON.parse(await readFile(file, 'utf8')) as { followers: unknown[] };
      assert.ok(followers.length >= people - 2, 'the count of followers');
    },
  }),
];
