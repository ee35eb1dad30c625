import { writeFileSync } from 'node:fs';
import { parseOptions } from './options';
import { say, step } from './progress';
import { markdown } from './report';
import { GROUPS } from './rows';
import { Lab } from './systems/lab';
import { Trial } from './trial';

function writeJson(file: string, trials: Trial[]): void {
  const results = trials.map(({ row, timings, figures, error }) => ({
    row: row.id,
    timings,
    figures,
    error,
  }));
  writeFileSync(file, JSON.stringify(results, null, 2));
}

async function main(): Promise<void> {
  const rows = Object.entries(GROUPS).flatMap(([group, members]) =>
    members.map((row) => ({ row, group, names: ['all', group, row.id] })),
  );
  const options = parseOptions(rows.flatMap(({ names }) => names));
  if (options.list) {
    for (const { group, row } of rows) console.log(`${group.padEnd(10)}${row.id.padEnd(20)}${row.title}`);
    return;
  }
  if (process.platform !== 'linux')
    throw new Error('The benchmark reads CPU time from /proc, so it needs Linux.');

  const lab = new Lab(options);
  const trials = rows
    .filter(({ names }) => names.some((name) => options.rows.includes(name)))
    .map(({ row }) => new Trial(row, lab));
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => void lab.stop().finally(() => process.exit(130)));
  }

  // A failed row does not cost the others' results. A missed target is a result, not a failure.
  for (const [index, trial] of trials.entries()) {
    say(`${trial.row.id}: ${trial.row.title}`);
    await step('in all', () => trial.row.run(trial)).catch((error: unknown) => {
      console.error(error);
      trial.error = error instanceof Error ? error.message : String(error);
      process.exitCode = 1;
    });
    // A long run that is interrupted keeps what it has measured.
    if (options.json) writeJson(options.json, trials.slice(0, index + 1));
  }

  console.log(`\n${markdown(lab, trials)}`);
  await lab.stop();
}

void main();
