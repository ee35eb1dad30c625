import { IS_ERASING } from '../people/profile';
import type { Database } from '../platform/database';
import type { Sql } from '../platform/sql';
import { StreamGone } from '../streams/change-log';
import type { Board } from './boards/board';
import type { Boards } from './boards/boards';
import type { BoardStreams } from './standings/board-stream';
import { IS_EMPTIED } from './standings/latest';
import { listersOf, type Lister } from './standings/listers';
import { Sheet } from './standings/sheet';
import type { Standing } from './standings/standing';

const ROWS_PER_STATEMENT = 2000;

/** What is left of a user on a board once their standings are gone, in the order of deletion. */
const LEFTOVERS = [
  ['latest_standings', IS_EMPTIED],
  ['score_keys', 'TRUE'],
  ['score_events', 'TRUE'],
] as const;

type Rewrite = (standing: Standing) => Standing | undefined;

/** Carries a ban or an erasure, already committed on the people stream, to every board. Both can be repeated. */
export class Moderation {
  constructor(
    private readonly database: Database,
    private readonly boards: Boards,
    private readonly streams: BoardStreams,
  ) {}

  /** Hides or shows the user's standings, as the user's row says at each step. */
  async applyBan(userId: string): Promise<void> {
    await this.onEachBoard(userId, (board) =>
      this.rewriteStandings(board, userId, async (sql) => {
        const [user] = await sql.query<{ hidden: number }>(
          'SELECT banned OR erasing AS hidden FROM users WHERE id = ?',
          [userId],
        );
        const hidden = user?.hidden === 1;
        return (standing) => (standing.hidden === hidden ? standing : { ...standing, hidden });
      }),
    );
  }

  async erase(userId: string): Promise<void> {
    // This needs no Redis, so the user leaves every board at once, and no new score of theirs is accepted.
    await this.applyBan(userId);
    await this.onEachBoard(userId, async (board) => {
      // Only a removal that Redis hears of clears the id from keys that an outage has left behind.
      await this.streams.of(board).catchUp();
      // Events go last, since they tell a resumed erasure which boards are left.
      await this.rewriteStandings(board, userId, async (sql) => {
        const [row] = await sql.query<{ erasing: number }>(`SELECT ${IS_ERASING} AS erasing`, [userId]);
        return (standing) => (row!.erasing ? undefined : standing);
      });
      await this.streams.of(board).forget(userId);
      for (const [table, condition] of LEFTOVERS) {
        const statement = `DELETE FROM ${table} WHERE board = ? AND user_id = ? AND ${condition} AND ${IS_ERASING} LIMIT ?`;
        const parameters = [board.serial, userId, userId, ROWS_PER_STATEMENT];
        while ((await this.database.execute(statement, parameters)) > 0);
      }
    });
  }

  /** Deleted boards are left to their purge. */
  private async onEachBoard(userId: string, work: (board: Board) => Promise<void>): Promise<void> {
    const rows = await this.database.query<{ board: number }>(
      'SELECT DISTINCT board FROM score_events WHERE user_id = ?',
      [userId],
    );
    for (const row of rows) {
      const board = await this.boards.bySerial(row.board);
      try {
        if (board) await work(board);
      } catch (error) {
        if (!(error instanceof StreamGone)) throw error;
      }
    }
  }

  private async rewriteStandings(
    board: Board,
    userId: string,
    prepare: (sql: Sql) => Promise<Rewrite>,
  ): Promise<void> {
    const step = (list: Lister, after: string | undefined): Promise<string | undefined> =>
      this.streams.of(board).transact(async (transaction) => {
        const rewrite = await prepare(transaction.sql);
        const { names, last } = await list(transaction.sql, board, userId, after);
        const sheet = new Sheet(transaction, board);
        const cells = names.map((name) => sheet.cell(name, userId));
        await sheet.load();
        for (const cell of cells) cell.now = rewrite(cell.now!);
        sheet.save();
        return last;
      });
    for (const list of listersOf(board)) {
      let after: string | undefined;
      do after = await step(list, after);
      while (after !== undefined);
    }
  }
}
