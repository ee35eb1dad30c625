import { chunksOf, compoundKey, getOrAdd, groupBy } from '../../platform/collections';
import type { Session } from '../../platform/session';
import type { Board } from '../boards/board';
import { rankingName, type NameParts, type StoredPeriod } from '../ranking';
import { slotsOf, toSlots, toValues, valueColumns, type LatestRecord, type LatestRow } from './latest';
import { STANDING_COLUMNS, toStanding, type Standing, type StandingRow } from './standing';

/** Well below the size at which an optimizer gives up on ranges and scans the board. */
const ROWS_PER_STATEMENT = 2500;

/** One user's standing in one ranking, as it was read and as it is now. */
export interface Cell {
  readonly ranking: string;
  readonly parts: NameParts;
  readonly userId: string;
  before?: Standing;
  now?: Standing;
}

type Entry = Pick<Cell, 'ranking' | 'userId' | 'now'>;

/** Reads and writes one transaction's cells, each in the table where it belongs: see latest.ts. */
export class Ledger {
  private readonly periods: StoredPeriod[];
  private readonly rowsBySegment = new Map<string, Map<string, LatestRow>>();

  constructor(
    private readonly sql: Session,
    private readonly board: Board,
  ) {
    this.periods = slotsOf(board);
  }

  /** These users' latest standings come with the next round trip. */
  askForRows(cells: Cell[]): void {
    const { periods } = this;
    if (periods.length === 0) return;
    const rows = new Set(cells.map(({ parts, userId }) => this.rowOf(parts.segment, userId)));
    for (const { where, parameters } of this.conditions('segment', [...rows])) {
      this.sql.deferQuery<LatestRecord>(
        `SELECT user_id AS userId, segment, ${valueColumns(periods)}
         FROM latest_standings FORCE INDEX (PRIMARY) WHERE ${where}`,
        parameters,
        (records) => {
          for (const record of records)
            this.rowOf(record.segment, record.userId).slots = toSlots(record, periods);
        },
      );
    }
  }

  /** Fills in cells whose users and segments have been through `askForRows`. */
  async read(cells: Cell[]): Promise<void> {
    if (this.periods.length === 0) return this.readEarlier(cells);
    await this.sql.flush();
    const earlier: Cell[] = [];
    for (const cell of cells) {
      const { period, key, segment } = cell.parts;
      const slot = this.rowOf(segment, cell.userId).slots[period as StoredPeriod];
      if (slot?.key === key) cell.before = cell.now = slot.standing;
      else if (slot && key < slot.key) earlier.push(cell);
    }
    await this.readEarlier(earlier);
  }

  write(cells: Cell[]): void {
    const { board, periods } = this;
    if (periods.length === 0) return this.writeEarlier(cells);

    const rows = new Set<LatestRow>();
    // A standing that is pushed out of its slot may be among the cells too, and then the cell is the newer.
    const earlier = new Map<string, Entry>();
    for (const cell of cells) {
      const { ranking, userId, now } = cell;
      const { key, segment } = cell.parts;
      const period = cell.parts.period as StoredPeriod;
      const row = this.rowOf(segment, userId);
      const slot = row.slots[period];
      if (slot && key < slot.key) {
        earlier.set(compoundKey(ranking, userId), cell);
        continue;
      }
      if (slot?.standing && key > slot.key) {
        const name = rankingName(period, slot.key, segment);
        earlier.set(compoundKey(name, userId), { ranking: name, userId, now: slot.standing });
      }
      row.slots[period] = { key, standing: now };
      rows.add(row);
    }

    for (const chunk of chunksOf([...rows], ROWS_PER_STATEMENT)) {
      this.sql.defer(
        `REPLACE INTO latest_standings (board, user_id, segment, ${valueColumns(periods)}) VALUES ?`,
        [chunk.map((row) => toValues(board, row, periods))],
      );
    }
    this.writeEarlier([...earlier.values()]);
  }

  private rowOf(segment = '', userId: string): LatestRow {
    const rows = getOrAdd(this.rowsBySegment, segment, () => new Map<string, LatestRow>());
    return getOrAdd(rows, userId, () => ({ userId, segment, slots: {} }));
  }

  private async readEarlier(cells: Cell[]): Promise<void> {
    for (const { where, parameters, find } of this.conditions('ranking', cells)) {
      const rows = await this.sql.query<StandingRow & { ranking: string }>(
        `SELECT ranking, ${STANDING_COLUMNS} FROM standings FORCE INDEX (PRIMARY) WHERE ${where}`,
        parameters,
      );
      for (const row of rows) {
        const cell = find(row.ranking, row.userId);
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
  ): { where: string; parameters: unknown[]; find: (value: string, userId: string) => Row }[] {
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
        find: (value, userId) => byValue.get(value)!.get(userId)!,
      };
    });
  }
}
