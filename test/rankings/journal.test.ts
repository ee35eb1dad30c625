import type { Move } from '../../src/rankings/standings/move';
import { Journals, KEPT_ENTRIES, KEPT_MOVES, KEPT_MOVES_A_BOARD } from '../../src/rankings/standings/journal';

const moves = (count: number) => Array<Move>(count).fill(['all', 'ann', null, null]);

test("a node's journals share one allowance, and each knows what it has lost", () => {
  const journals = new Journals();
  const boards = Array.from({ length: 50 }, () => journals.open());
  const sequences = Array.from({ length: 100 }, (_, index) => index + 1);
  for (const sequence of sequences) for (const journal of boards) journal.add(sequence, moves(250));

  const kept = boards.flatMap((journal) => sequences.flatMap((sequence) => journal.at(sequence)));
  expect(kept.length).toBe(KEPT_MOVES);
  for (const journal of boards) {
    const present = sequences.filter((sequence) => journal.at(sequence).length > 0);
    expect(present).toEqual(sequences.slice(journal.droppedUpTo));
  }
});

test.each([
  [1, KEPT_ENTRIES],
  [250, KEPT_MOVES_A_BOARD / 250],
])('a board whose entries have %i moves keeps %i, however often each is heard', (size, count) => {
  const journal = new Journals().open();
  for (let sequence = 1; sequence <= count; sequence++) {
    journal.add(sequence, moves(size));
    journal.add(sequence, moves(size));
  }
  expect(journal.droppedUpTo).toBe(0);
  journal.add(count + 1, moves(size));
  expect(journal.droppedUpTo).toBe(1);
  expect(journal.at(1)).toEqual([]);
  expect(journal.at(2)).toHaveLength(size);
});
