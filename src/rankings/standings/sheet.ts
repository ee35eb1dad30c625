import { addDays } from '../../platform/calendar';
import { chunksOf, compoundKey, getOrAdd, groupBy } from '../../platform/collections';
import type { Session } from '../../platform/session';
import type { Board } from '../boards/board';
import { parseDayName, rankingName } from '../ranking';
import type { BoardTransaction } from './board-stream';
import { hotPlace, hotWindow, selectOpenHotDays } from './hot';
import { comparePlaces, placeOf, type Place } from './place';
import { STANDING_COLUMNS, toStanding, type Standing, type StandingRow } from './standing';

/** Well below the size at which an optimizer gives up on ranges and scans the board. */
const CELLS_PER_STATEMENT = 2500;

/** One user's standing in one ranking, as it was read and as it is now. */
export interface Cell {
  readonly ranking: string;
  readonly userId: string;
  before?: Standing;
  now?: Standing;
}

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
  private readonly byRanking = new Map<string, Map<string, Cell>>();
  private readonly cells: Cell[] = [];
  private hotCells: HotCell[] = [];

  constructor(
    private readonly transaction: BoardTransaction,
    private readonly board: Board,
  ) {}

  cell(ranking: string, userId: string): Cell {
    return getOrAdd(
      getOrAdd(this.byRanking, ranking, () => new Map<string, Cell>()),
      userId,
      () => {
        const cell: Cell = { ranking, userId, before: undefined, now: undefined };
        this.cells.push(cell);
        return cell;
      },
    );
  }

  async load(): Promise<void> {
    if (this.board.periods.includes('HOT')) this.hotCells = await this.findHotCells();
    for (const { where, parameters } of this.conditions(this.cells)) {
      const rows = await this.sql.query<StandingRow & { ranking: string }>(
        `SELECT ranking, ${STANDING_COLUMNS} FROM standings FORCE INDEX (PRIMARY) WHERE ${where}`,
        parameters,
      );
      for (const row of rows) {
        const cell = this.cell(row.ranking, row.userId);
        cell.before = cell.now = toStanding(row);
      }
    }
  }

  save(): void {
    const { board } = this;
    const changed = this.cells.filter(({ before, now }) => before !== now);
    for (const { where, parameters } of this.conditions(changed.filter(({ now }) => !now))) {
      this.sql.defer(`DELETE FROM standings WHERE ${where}`, parameters);
    }
    for (const cells of chunksOf(
      changed.filter(({ now }) => now),
      CELLS_PER_STATEMENT,
    )) {
      this.sql.defer(
        `INSERT INTO standings (board, ranking, user_id, score, reached_at, event, has_value, hidden) VALUES ?
         ON DUPLICATE KEY UPDATE score = VALUES(score), reached_at = VALUES(reached_at), event = VALUES(event),
           has_value = VALUES(has_value), hidden = VALUES(hidden)`,
        [
          cells.map(({ ranking, userId, now }) => [
            board.serial,
            ranking,
            userId,
            now!.score,
            now!.reachedAt,
            now!.event,
            now!.hasValue,
            now!.hidden,
          ]),
        ],
      );
    }

    for (const cell of changed) this.emit(cell, placeOf(board, cell.now), placeOf(board, cell.before));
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

  private get sql(): Session {
    return this.transaction.sql;
  }

  private emit(cell: Cell | HotCell, to: Place | null, from: Place | null): void {
    const hasMoved = to && from ? comparePlaces(to, from) !== 0 : to !== from;
    // Even a hidden standing's removal is told, since the user may be being erased: see project.lua.
    if (hasMoved || (!to && hasLostRow(cell))) this.transaction.emit([cell.ranking, cell.userId, to, from]);
  }

  private async findHotCells(): Promise<HotCell[]> {
    const { board } = this;
    const touched = [...this.byRanking].flatMap(([name, cells]) => {
      const parsed = parseDayName(name);
      return parsed ? [{ ...parsed, userIds: [...cells.keys()] }] : [];
    });
    if (touched.length === 0) return [];
    const days = touched.map(({ day }) => day).sort();
    const openDays = await selectOpenHotDays(
      this.sql,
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

  /** WHERE clauses that together match these cells' rows, by primary key. */
  private conditions(cells: Cell[]): { where: string; parameters: unknown[] }[] {
    return chunksOf(cells, CELLS_PER_STATEMENT).map((chunk) => {
      const rankings = [...groupBy(chunk, ({ ranking }) => ranking)].map(([name, ofRanking]) => ({
        name,
        userIds: ofRanking.map(({ userId }) => userId),
      }));
      // A batch has the same users in each period, and names them once.
      const groups = [...groupBy(rankings, ({ userIds }) => compoundKey(...userIds)).values()];
      return {
        where: `board = ? AND (${groups.map(() => '(ranking IN (?) AND user_id IN (?))').join(' OR ')})`,
        parameters: [
          this.board.serial,
          ...groups.flatMap((group) => [group.map(({ name }) => name), group[0]!.userIds]),
        ],
      };
    });
  }
}

function hasLostRow(cell: Cell | HotCell): boolean {
  return 'days' in cell ? cell.days.some(hasLostRow) : cell.before !== undefined && !cell.now;
}
