import type { Codec } from '../../streams/change-log';
import type { Place } from './place';

/**
 * A user's change of place in one ranking; null is unlisted. Redis needs `to`, and watchers need both. A
 * transaction moves a user at most once in each ranking.
 */
export type Move = [ranking: string, userId: string, to: Place | null, from: Place | null];

/** A range of keys, ends included. A move changes entries or ranks only in stretches that it touches. */
export type Stretch = [low: number, high: number];

/** Being unlisted is like being last. */
export function stretchOf([, , to, from]: Move): Stretch {
  const a = to?.[0] ?? Infinity;
  const b = from?.[0] ?? Infinity;
  return a < b ? [a, b] : [b, a];
}

/**
 * Consecutive moves of one user between the same two ties, as a score makes in all its periods. Each adds its
 * ranking, its new key and its old key. The new one is text, which Lua hands to Redis without formatting it.
 */
type Run = [
  userId: string,
  toTie: string | null,
  fromTie: string | null,
  ...moves: (string | number | null)[],
];

export const MOVE_CODEC: Codec<Move> = {
  encode(moves) {
    const runs: Run[] = [];
    let run: Run | undefined;
    for (const [ranking, userId, to, from] of moves) {
      const toTie = to && to[1];
      const fromTie = from && from[1];
      if (run?.[0] !== userId || run[1] !== toTie || run[2] !== fromTie)
        runs.push((run = [userId, toTie, fromTie]));
      run.push(ranking, to && String(to[0]), from && from[0]);
    }
    return JSON.stringify(runs);
  },

  decode(text) {
    const moves: Move[] = [];
    for (const run of JSON.parse(text) as Run[]) {
      const [userId, toTie, fromTie] = run;
      for (let at = 3; at < run.length; at += 3) {
        const to: Place | null = toTie === null ? null : [Number(run[at + 1]), toTie];
        const from: Place | null = fromTie === null ? null : [run[at + 2] as number, fromTie];
        moves.push([run[at] as string, userId, to, from]);
      }
    }
    return moves;
  },
};
