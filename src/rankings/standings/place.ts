import { scaleOf, type Board } from '../boards/board';
import type { Standing } from './standing';

/**
 * Where a standing sorts, best first: by `key`, which is the score, negated on a HIGH_FIRST board; then by
 * `tie`. In Redis the key is the sorted set's score, and the tie opens the member.
 */
export type Place = [key: number, tie: string];

// A tie is the time and number of the event, seven printable digits each, so that it sorts as bytes do.
// One more digit would take it into Redis's next size class, at 16 bytes an entry.
const DIGITS = 7;
const BASE = 95;
const ZERO = ' '.charCodeAt(0);
const EPOCH = Date.UTC(1000, 0, 1);
export const TIE_LENGTH = 2 * DIGITS;

type Setter = Pick<Standing, 'reachedAt' | 'event'>;

export function placeAt(board: Board, score: number, setter: Setter): Place {
  return [flip(board, score), tieOf(setter)];
}

/** Null for a standing that is not listed. `ties` keeps each event's tie, since one often sets many standings. */
export function placeOf(
  board: Board,
  standing: Standing | undefined,
  ties?: Map<number, string>,
): Place | null {
  if (!standing || standing.hidden) return null;
  let tie = ties?.get(standing.event);
  if (tie === undefined) {
    tie = tieOf(standing);
    ties?.set(standing.event, tie);
  }
  return [flip(board, standing.score / scaleOf(board)), tie];
}

export function comparePlaces(a: Place, b: Place): number {
  return a[0] - b[0] || (a[1] < b[1] ? -1 : a[1] > b[1] ? 1 : 0);
}

/** Turns a score into a key, and back. */
export function flip(board: Board, value: number): number {
  return board.order === 'HIGH_FIRST' ? 0 - value : value;
}

export function reachedAtOf([, tie]: Place): number {
  return decode(tie, 0) + EPOCH;
}

export function eventOf([, tie]: Place): number {
  return decode(tie, DIGITS);
}

function tieOf({ reachedAt, event }: Setter): string {
  const codes = Array<number>(TIE_LENGTH);
  encode(reachedAt - EPOCH, codes, 0);
  encode(event, codes, DIGITS);
  return String.fromCharCode(...codes);
}

function encode(value: number, codes: number[], start: number): void {
  for (let index = start + DIGITS - 1; index >= start; index--) {
    // Not `%`, which is slow beyond 32 bits.
    const rest = Math.floor(value / BASE);
    codes[index] = ZERO + ((value - rest * BASE) | 0);
    value = rest;
  }
}

function decode(tie: string, start: number): number {
  let value = 0;
  for (let index = start; index < start + DIGITS; index++)
    value = value * BASE + tie.charCodeAt(index) - ZERO;
  return value;
}
