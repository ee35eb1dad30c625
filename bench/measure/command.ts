import { execFile } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { promisify } from 'node:util';
import { RANKWIRE_CLI } from '../systems/server';
import { ROOT } from '../systems/server-process';
import { peakMemory } from './cpu';
import { secondsTaken } from './sample';

export interface CommandRun {
  seconds: number;
  peakBytes: number;
}

/** Runs `rankwire` in a process of its own. It rejects if the command fails. */
export async function timeCommand(args: string[], env: Record<string, string>): Promise<CommandRun> {
  let peakBytes = 0;
  const seconds = await secondsTaken(() => {
    const running = promisify(execFile)(process.execPath, [RANKWIRE_CLI, ...args], {
      cwd: ROOT,
      env,
      maxBuffer: 2 ** 26,
    });
    const timer = setInterval(() => (peakBytes = Math.max(peakBytes, peakMemory(running.child.pid!))), 50);
    return running.finally(() => clearInterval(timer));
  });
  return { seconds, peakBytes };
}

export async function countLines(file: string): Promise<number> {
  let lines = 0;
  for await (const text of createReadStream(file, 'latin1')) lines += (text as string).split('\n').length - 1;
  return lines;
}
