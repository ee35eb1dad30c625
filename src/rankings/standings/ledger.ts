import { chunksOf, compoundKey, getOrAdd, groupBy } from '../../platform/collections';
import type { Session } from '../../platform/session';
import type { Board } from '../boards/board';
import { rankingName, type NameParts, type StoredPeriod } from '../ranking';
import {
  slotsOf,
  toSlots,
  toValues,
  valueColumns,
  type LatestRecord,
  type LatestRow,
  type Slot,
} from './latest';
import { STANDING_COLUMNS, toStanding, type Standing, type StandingRow } from './standing';

/** Well below the size at which an optimizer gives up on ranges and scans the board. */
const ROWS_PER_STATEMENT = 2500;

/** One user's standing in one ranking, as it was read and as it is now. */
export interface Cell {
  readonly ranking: string;
  readonly parts: NameParts;
  readonly userId: string;
  /** Undefined on a board without slots. */
  readonly row: LatestRow | undefined;
  before?: Standing;
  now?: Standing;
}

type Entry = Pick<Cell, 'ranking' | 'userId' | 'now'>;

/** Reads and writes one transaction's cells, each in the table where it belongs: see latest.ts. */
export class Ledger {
  private readonly periods: StoredPeriod[];
  private readonly columns: string;
  private readonly rows: LatestRow[] = [];
  private readonly rowsBySegment = new Map<string, Map<string, LatestRow>>();
  private hasAsked = false;

  constructor(
    private readonly sql: Session,
    private readonly board: Board,
  ) {
    this.periods = slotsOf(board);
    this.columns = valueColumns(this.periods);
  }

  /** It is blank until it has been read. */
  rowOf(userId: string, segment = ''): LatestRow | undefined {
    if (this.periods.length === 0) return undefined;
    let byUser = this.rowsBySegment.get(segment);
    if (!byUser) this.rowsBySegment.set(segment, (byUser = new Map()));
    let row = byUser.get(userId);
    if (!row) {
      if (this.hasAsked) throw new Error('A row that was never read would be saved over the stored one');
      byUser.set(userId, (row = { userId, segment, slots: {} }));
      this.rows.push(row);
    }
    return row;
  }

  /** The rows named so far are read with the next round trip. */
  askForRows(): void {
    this.hasAsked = true;
    for (const { where, parameters } of this.conditions('segment', this.rows)) {
      this.sql.deferQuery<LatestRecord>(
        `SELECT user_id AS userId, segment, ${this.columns} FROM latest_standings FORCE INDEX (PRIMARY) WHERE ${where}`,
        parameters,
        (records) => {
          for (const record of records)
            this.rowOf(record.userId, record.segment)!.slots = toSlots(record, this.periods);
        },
      );
    }
  }

  /** Fills in cells whose rows have been asked for. */
  async read(cells: Cell[]): Promise<void> {
    if (this.rows.length > 0) await this.sql.flush();
    const earlier: Cell[] = [];
    for (const cell of cells) {
      const slot = slotOf(cell);
      if (isEarlier(cell)) earlier.push(cell);
      else if (slot?.key === cell.parts.key) cell.before = cell.now = slot.standing;
    }
    await this.readEarlier(earlier);
  }

  write(cells: Cell[]): void {
    const { board, periods } = this;
    const rows = new Set<LatestRow>();
    // A cell may come after its standing was pushed out of its slot, and then replaces that entry.
    const earlier = new Map<string, Entry>();
    for (const cell of cells) {
      const { ranking, parts, userId, row, now } = cell;
      if (!row || isEarlier(cell)) {
        earlier.set(compoundKey(ranking, userId), cell);
        continue;
      }
      const slot = slotOf(cell);
      if (slot?.standing && slot.key !== parts.key) {
        const name = rankingName(parts.period, slot.key, parts.segment);
        earlier.set(compoundKey(name, userId), { ranking: name, userId, now: slot.standing });
      }
      row.slots[parts.period] = { key: parts.key, standing: now };
      rows.add(row);
    }

    for (const chunk of chunksOf([...rows], ROWS_PER_STATEMENT)) {
      this.sql.defer(`REPLACE INTO latest_standings (board, user_id, segment, ${this.columns}) VALUES ?`, [
        chunk.map((row) => toValues(board, row, periods)),
      ]);
    }
    this.writeEarlier([...earlier.values()]);
  }

  private async readEarlier(cells: Cell[]): Promise<void> {
    for (const { where, parameters, byValue } of this.conditions('ranking', cells)) {
      const rows = await this.sql.query<StandingRow & { ranking: string }>(
        `SELECT ranking, ${STANDING_COLUMNS} FROM standings FORCE INDEX (PRIMARY) WHERE ${where}`,
        parameters,
      );
      for (const row of rows) {
        const cell = byValue.get(row.ranking)!.get(row.userId)!;
        cell.before = cell.now = toStanding(row);
      }
    }
  }

  private writeEarlier(entries: Entry[]): void {
    const gone = entries.filter(({ now }) => !now);
    for (const { where, parameters } of this.conditions('ranking', gone))
      this.sql.defer(`DELETE FROM standings WHERE ${where}`, parameters);

    const rows = entries.flatMap(({ ranking, userId, now }) =>
      now
        ? [
            [
              this.board.serial,
              ranking,
              userId,
              now.score,
              now.reachedAt,
              now.event,
              now.hasValue,
              now.hidden,
            ],
          ]
        : [],
    );
    for (const chunk of chunksOf(rows, ROWS_PER_STATEMENT)) {
      this.sql.defer(
        'REPLACE INTO standings (board, ranking, user_id, score, reached_at, event, has_value, hidden) VALUES ?',
        [chunk],
      );
    }
  }

  /** WHERE clauses that together match these rows, by a primary key of board, user and `column`. */
  private conditions<Column extends string, Row extends Record<Column | 'userId', string>>(
    column: Column,
    rows: Row[],
  ): { where: string; parameters: unknown[]; byValue: Map<string, Map<string, Row>> }[] {
    return chunksOf(rows, ROWS_PER_STATEMENT).map((chunk) => {
      const byValue = new Map<string, Map<string, Row>>();
      for (const row of chunk)
        getOrAdd(byValue, row[column], () => new Map<string, Row>()).set(row.userId, row);
      const lists = [...byValue].map(([value, byUser]) => ({ value, userIds: [...byUser.keys()] }));
      // A batch often has the same users under several values, and names them once.
      const groups = [...groupBy(lists, ({ userIds }) => compoundKey(...userIds)).values()];
      return {
        where: `board = ? AND (${groups.map(() => `(${column} IN (?) AND user_id IN (?))`).join(' OR ')})`,
        parameters: [
          this.board.serial,
          ...groups.flatMap((group) => [group.map(({ value }) => value), group[0]!.userIds]),
        ],
        byValue,
      };
    });
  }
}

function slotOf({ row, parts }: Cell): Slot | undefined {
  return row?.slots[parts.period];
}

/** Whether the cell belongs in `standings`. */
function isEarlier(cell: Cell): boolean {
  return !cell.row || cell.parts.key < (slotOf(cell)?.key ?? '');
}
