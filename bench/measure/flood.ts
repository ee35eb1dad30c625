import { fork } from 'node:child_process';
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import autocannon from 'autocannon';

export interface Flooder {
  send(options: autocannon.Options): Promise<autocannon.Result>;
  stop(): void;
}

/**
 * A load generator that stands for a caller on another machine. It has a process of the lowest priority,
 * started beforehand, so that neither its start nor its sending delays what is measured beside it.
 */
export async function startFlooder(): Promise<Flooder> {
  const child = fork(__filename);
  setPriority(child.pid!, constants.priority.PRIORITY_LOW);
  const died = new AbortController();
  child.on('exit', () => died.abort());
  const reply = async (): Promise<unknown> => (await once(child, 'message', { signal: died.signal }))[0];
  await reply();
  return {
    send(options) {
      child.send(options);
      return reply() as Promise<autocannon.Result>;
    },
    stop: () => void child.kill(),
  };
}

if (require.main === module) {
  process.on('message', (options: autocannon.Options) => {
    void autocannon(options).then((result) => process.send!(result));
  });
  process.send!('ready');
}
