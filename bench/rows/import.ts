import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Board } from '../data/boards';
import { seededScore, userId } from '../data/people';
import { peakMemory } from '../measure/cpu';
import { inBatches } from '../measure/loops';
import { secondsTaken } from '../measure/sample';
import { say } from '../progress';
import { needCallers, needLoaded, seederOf } from '../systems/fixtures';
import type { Score } from '../systems/seeder';
import { RANKWIRE_CLI, type Server } from '../systems/server';
import { ROOT } from '../systems/server-process';
import type { Row } from '../trial';
import { page, type RankingData } from '../work/rankings';

function scoreOf({ people }: Server, line: number): Score {
  return { userId: userId(line % people.callers), value: seededScore(line) };
}

/** Runs `fill` on a new board, and returns how long it took. */
async function secondsOnNewBoard(server: Server, fill: (board: Board) => Promise<unknown>): Promise<number> {
  const board: Board = { id: `import-${Date.now()}`, periods: ['WEEK'] };
  await seederOf(server).board(board);
  const seconds = await secondsTaken(() => fill(board));
  await needLoaded(server, board, 'WEEK');
  const { leaderboard } = await server.client.ask<RankingData>(page(server.people, board, 1));
  assert.equal(leaderboard.total, server.people.callers);
  return seconds;
}

/** `peaks` is the importer's peak memory so far, at even steps of time. */
async function importFile(server: Server, count: number): Promise<{ seconds: number; peaks: number[] }> {
  const file = join(server.dir, 'scores.csv');
  await writeFile(file, 'userId,value\n');
  const lineOf = (line: number): string => `${Object.values(scoreOf(server, line)).join()}\n`;
  await inBatches(0, count, (lines) => appendFile(file, lines.map(lineOf).join('')), 1);

  const peaks: number[] = [];
  const seconds = await secondsOnNewBoard(server, (board) => {
    const args = [RANKWIRE_CLI, 'import', 'scores', file, '--board', board.id];
    const running = promisify(execFile)(process.execPath, args, {
      cwd: ROOT,
      env: server.env,
      maxBuffer: 2 ** 26,
    });
    const timer = setInterval(
      () => peaks.push(Math.max(peaks.at(-1) ?? 0, peakMemory(running.child.pid!))),
      50,
    );
    return running.finally(() => clearInterval(timer));
  });
  await rm(file);
  return { seconds, peaks };
}

function submitAll(server: Server, count: number): Promise<number> {
  return secondsOnNewBoard(server, (board) =>
    inBatches(0, count, (lines) =>
      seederOf(server).scores(
        board,
        // With a key each, as an import must have for a second run to count nothing twice.
        lines.map((line) => ({ ...scoreOf(server, line), idempotencyKey: `line-${line}` })),
      ),
    ),
  );
}

export const importScores: Row = {
  id: 'import',
  title: 'Importing a large file of scores',
  async run(trial) {
    const server = await trial.lab.rankwire();
    await needCallers(server);
    const { users, factor } = trial.options;
    const count = users * factor;
    const usual = await importFile(server, users);
    // Each run leaves the tables larger for the next, and this order shares that out evenly.
    const before = await submitAll(server, count);
    const large = await importFile(server, count);
    const again = await importFile(server, count);
    const after = await submitAll(server, count);
    say(
      `  seconds: ${[before, large.seconds, again.seconds, after].map((each) => each.toFixed(1)).join(', ')}`,
    );
    const submitted = (2 * count) / (before + after);
    const imported = (2 * count) / (large.seconds + again.seconds);
    trial.figure('`submitScores`', submitted, 'scores/s');
    trial.figure('`rankwire import`', imported, 'scores/s');
    trial.figure('Rate, import to `submitScores`', imported / submitted, 'x', { atLeast: 0.8 });
    const peak = large.peaks.at(-1)!;
    trial.figure("The importer's peak memory", peak / 1e6, 'MB');
    trial.figure('The same for a file of the usual size', usual.peaks.at(-1)! / 1e6, 'MB');
    // A short import ends before the garbage collector has settled, so growth is judged within the long one.
    const halfway = large.peaks[large.peaks.length >> 1]!;
    trial.figure('Peak memory, the whole import to its first half', peak / halfway, 'x', { atMost: 1.1 });
  },
};
