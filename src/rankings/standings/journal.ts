import { LRUCache } from 'lru-cache';
import type { Move } from './move';

/** A second or so of a busy board. */
export const KEPT_ENTRIES = 512;
export const KEPT_MOVES_A_BOARD = 10_000;
/** By all of a node's journals together, so that their memory does not grow with the number of boards. */
export const KEPT_MOVES = 150_000;

interface Kept {
  moves: Move[];
  drop(): void;
}

/** The room that a node's journals share. The oldest entry goes first, whichever board it is from. */
export class Journals {
  private readonly room = new LRUCache<Kept, Kept>({
    maxSize: KEPT_MOVES,
    sizeCalculation: ({ moves }) => moves.length,
    dispose: (kept) => kept.drop(),
  });

  open(): Journal {
    return new Journal(this.room);
  }
}

/** A board's latest moves, by the sequence of their entry. */
export class Journal {
  /** The highest sequence whose moves were dropped. */
  droppedUpTo = 0;
  private moveCount = 0;
  private readonly entries = new Map<number, Kept>();

  constructor(private readonly room: LRUCache<Kept, Kept>) {}

  add(sequence: number, moves: Move[]): void {
    if (this.entries.has(sequence)) return;
    const kept: Kept = {
      moves,
      drop: () => {
        this.entries.delete(sequence);
        this.moveCount -= moves.length;
        this.droppedUpTo = Math.max(this.droppedUpTo, sequence);
      },
    };
    this.entries.set(sequence, kept);
    this.moveCount += moves.length;
    this.room.set(kept, kept);
    while (this.entries.size > KEPT_ENTRIES || this.moveCount > KEPT_MOVES_A_BOARD)
      this.room.delete(this.entries.values().next().value!);
  }

  at(sequence: number): Move[] {
    return this.entries.get(sequence)?.moves ?? [];
  }

  clear(): void {
    for (const kept of this.entries.values()) this.room.delete(kept);
  }
}
