import type { Keys } from '../../platform/keys';
import type { Transaction } from '../../streams/committer';
import { streamScript } from '../../streams/scripts';
import type { Stream } from '../../streams/stream';
import type { Streams } from '../../streams/streams';
import { MOVE_CODEC, type Move } from './move';

const PROJECT = streamScript(__dirname, 'ranking.lua', 'project.lua');

export type BoardStream = Stream<Move>;
export type BoardTransaction = Transaction<Move>;

export function boardStreamName(serial: number): string {
  return `board-${serial}`;
}

/** In the order of ranking.lua. */
export function rankingKeys(keys: Keys, serial: number, name: string): string[] {
  const ranking = keys.of(boardStreamName(serial), 'ranking', name);
  return [`${ranking}:marker`, `${ranking}:tombstones`, `${ranking}:places`, `${ranking}:ties`];
}

export class BoardStreams {
  constructor(
    private readonly streams: Streams,
    private readonly keys: Keys,
  ) {}

  of({ serial }: { serial: number }): BoardStream {
    return this.streams.open<Move>(boardStreamName(serial), {
      script: PROJECT,
      codec: MOVE_CODEC,
      keysOf: (moves) =>
        [...new Set(moves.map(([name]) => name))].flatMap((name) => rankingKeys(this.keys, serial, name)),
    });
  }
}
