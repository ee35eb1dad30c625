import { addDays } from '../../platform/calendar';
import { getOrAdd } from '../../platform/collections';
import type { Board } from '../boards/board';
import { parseRankingName, rankingName, type NameParts } from '../ranking';
import type { BoardTransaction } from './board-stream';
import { hotPlace, hotWindow, selectOpenHotDays } from './hot';
import { Ledger, type Cell } from './ledger';
import { comparePlaces, placeOf, type Place } from './place';

/** A user's place in an open HOT ranking, which follows from these DAY cells. */
interface HotCell {
  ranking: string;
  userId: string;
  days: Cell[];
}

/**
 * The standings that one transaction works on: name the cells, `load`, change their `now`, and `save`.
 * Every change of a standing goes through here, and so reaches Redis, HOT and the watchers alike.
 */
export class Sheet {
  private readonly byRanking = new Map<string, { parts: NameParts; cells: Map<string, Cell> }>();
  private readonly cells: Cell[] = [];
  private readonly ledger: Ledger;
  private hotCells: HotCell[] = [];

  constructor(
    private readonly transaction: BoardTransaction,
    private readonly board: Board,
  ) {
    this.ledger = new Ledger(transaction.sql, board);
  }

  cell(ranking: string, userId: string): Cell {
    let column = this.byRanking.get(ranking);
    if (!column)
      this.byRanking.set(ranking, (column = { parts: parseRankingName(ranking), cells: new Map() }));
    let cell = column.cells.get(userId);
    if (!cell) {
      const { parts } = column;
      const row = this.ledger.rowOf(userId, parts.segment);
      column.cells.set(userId, (cell = { ranking, parts, userId, row, before: undefined, now: undefined }));
      this.cells.push(cell);
    }
    return cell;
  }

  async load(): Promise<void> {
    // HOT adds only other days of the same users and segments.
    this.ledger.askForRows();
    if (this.board.periods.includes('HOT')) this.hotCells = await this.findHotCells();
    await this.ledger.read(this.cells);
  }

  save(): void {
    const { board } = this;
    const changed = this.cells.filter(({ before, now }) => before !== now);
    this.ledger.write(changed);

    const ties = new Map<number, string>();
    for (const cell of changed)
      this.emit(cell, placeOf(board, cell.now, ties), placeOf(board, cell.before, ties));
    for (const cell of this.hotCells) {
      this.emit(
        cell,
        hotPlace(
          board,
          cell.days.map(({ now }) => now),
        ),
        hotPlace(
          board,
          cell.days.map(({ before }) => before),
        ),
      );
    }
  }

  private emit(cell: Cell | HotCell, to: Place | null, from: Place | null): void {
    const hasMoved = to && from ? comparePlaces(to, from) !== 0 : to !== from;
    // Even a hidden standing's removal is told, since the user may be being erased: see project.lua.
    if (hasMoved || (!to && hasLostRow(cell))) this.transaction.emit([cell.ranking, cell.userId, to, from]);
  }

  private async findHotCells(): Promise<HotCell[]> {
    const { board } = this;
    const touched = [...this.byRanking.values()]
      .filter(({ parts }) => parts.period === 'DAY')
      .map(({ parts, cells }) => ({ day: parts.key, segment: parts.segment, userIds: [...cells.keys()] }));
    if (touched.length === 0) return [];
    const days = touched.map(({ day }) => day).sort();
    const openDays = await selectOpenHotDays(
      this.transaction.sql,
      board,
      days[0]!,
      addDays(days.at(-1)!, board.hotDays - 1),
    );

    const hotCells: HotCell[] = [];
    for (const hotDay of openDays) {
      const window = hotWindow(board, hotDay);
      const usersBySegment = new Map<string | undefined, Set<string>>();
      for (const { day, segment, userIds } of touched) {
        if (window.includes(day))
          for (const id of userIds) getOrAdd(usersBySegment, segment, () => new Set()).add(id);
      }
      for (const [segment, userIds] of usersBySegment) {
        const ranking = rankingName('HOT', hotDay, segment);
        const names = window.map((day) => rankingName('DAY', day, segment));
        for (const userId of userIds)
          hotCells.push({ ranking, userId, days: names.map((name) => this.cell(name, userId)) });
      }
    }
    return hotCells;
  }
}

function hasLostRow(cell: Cell | HotCell): boolean {
  return 'days' in cell ? cell.days.some(hasLostRow) : cell.before !== undefined && !cell.now;
}
