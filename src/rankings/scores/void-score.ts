import type { Platform } from '../../platform/platform';
import { limitOf, type Board } from '../boards/board';
import { storedRankingsOf, type Ranking } from '../ranking';
import type { BoardStream, BoardTransaction } from '../standings/board-stream';
import { Sheet } from '../standings/sheet';
import { setBy } from '../standings/standing';
import { selectEvents, type ScoreEvent } from './score-event';
import { overflow } from './score-rules';
import { findSetters, surveySetters, type Survey } from './setters';

/** Makes every ranking what it would be without this event. Undefined if there is no such event. */
export async function voidScore(
  { database, calendars }: Platform,
  stream: BoardStream,
  board: Board,
  number: number,
): Promise<ScoreEvent | undefined> {
  const [seen] = await selectEvents(database, board, 'number = ?', [number]);
  if (!seen) return undefined;
  const rankings = storedRankingsOf(calendars, board, seen.occurredAt, seen.segments);
  // Before the lock, so that a long history holds up nobody's writes.
  const survey = await surveySetters(database, seen, rankings);

  return stream.transact(async (transaction) => {
    const [event] = await selectEvents(transaction.sql, board, 'number = ?', [number]);
    if (!event || event.voided) return event;
    await takeOut(transaction, event, rankings, survey);
    transaction.sql.defer('UPDATE score_events SET voided = TRUE WHERE board = ? AND number = ?', [
      board.serial,
      number,
    ]);
    return { ...event, voided: true };
  });
}

async function takeOut(
  transaction: BoardTransaction,
  event: ScoreEvent,
  rankings: Ranking[],
  survey: Survey,
): Promise<void> {
  const { board, number, userId } = event;
  const sheet = new Sheet(transaction, board);
  const targets = rankings.map((ranking) => ({ ranking, cell: sheet.cell(ranking.name, userId) }));
  await sheet.load();
  const affected = targets.filter(({ cell }) => cell.now?.event === number).map(({ ranking }) => ranking);
  const setters = await findSetters(transaction.sql, event, affected, survey);

  const isSum = board.aggregation === 'SUM';
  for (const { ranking, cell } of targets) {
    const standing = cell.now;
    if (!standing) continue;
    const score = isSum ? standing.score - event.value : standing.score;
    if (Math.abs(score) > limitOf(board))
      throw overflow('id', board, `voiding it would take the ${ranking.period} total`);
    if (standing.event === number) {
      const setter = setters.get(ranking.name);
      cell.now = setter && setBy(setter, isSum ? score : setter.value, standing.hidden);
    } else if (isSum) {
      cell.now = { ...standing, score };
    }
  }
  sheet.save();
}
