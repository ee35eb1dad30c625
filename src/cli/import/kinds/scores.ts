import { basename } from 'node:path';
import type { Services } from '../../../app/services';
import type { Settings } from '../../../app/settings';
import { newBoard, type Board } from '../../../rankings/model/board';
import { betweenSeasons } from '../../../rankings/model/season';
import { selectUsedKeys, usedKeyId } from '../../../rankings/storage/idempotency-keys';
import { checkScore, keyReused, type CheckedScore } from '../../../rankings/writing/score-rules';
import { CommandError } from '../../command-error';
import { counted } from '../../progress';
import { required, type Cells } from '../cells/cells';
import type { Field, Fields } from '../fields';
import { quoted } from '../files/rows';
import type { Importer } from '../importer';
import { SCALE_NOTE, ZONE_NOTE } from '../cells/notes';
import { findOwnScores } from './own-scores';
import { otherCellsOf, RowKeys, type ScoreRow } from './row-keys';
import { idOf, scorersOf } from './scorers';
import { readSegments, SEGMENT_FIELDS } from './users';

export interface ScoreOptions {
  board: string;
  source?: string;
  sameEvents?: boolean;
  createBoard?: boolean;
  snapshots?: boolean;
}

const VALUE: Field = {
  names: [
    ['score', 'points', 'pts'],
    ['amount', 'result'],
    ['officialtime', 'finishtime', 'chiptime', 'nettime', 'duration'],
    ['time'],
  ],
  required: true,
  orElse: ', or count each row as one with --set value=1',
  note: SCALE_NOTE,
  takesParts: true,
  unless: (has, name) => (name === 'time' && has('occurredAt') ? 'it may be the time of day.' : undefined),
};

const FIELDS: Fields = {
  occurredAt: {
    names: [['date', 'datetime', 'timestamp', 'playedat', 'at', 'when'], ['createdat'], ['day'], ['time']],
    note: ZONE_NOTE,
    takesParts: true,
  },
  timeOfDay: { names: [['time']], note: ZONE_NOTE },
  ...SEGMENT_FIELDS,
  idempotencyKey: { names: [['eventid']] },
};

const SUBSCORE: Field = { names: [['tiebreak', 'tiebreaker']], note: SCALE_NOTE };

export async function scoreImporter(
  services: Services,
  options: ScoreOptions,
  file: string,
  { defaultTimeZone }: Pick<Settings, 'defaultTimeZone'>,
): Promise<Importer<ScoreRow>> {
  const { rankings, platform } = services;
  const stored = await rankings.boards.find(options.board);
  if (!stored && !options.createBoard) {
    throw new CommandError(
      `There is no board ${quoted(options.board)}. Pass --create-board to make one that adds up whole numbers, highest first. For other settings, make it with \`rankwire import boards FILE\` or the mutation createBoard.`,
    );
  }
  // A new board is made only once the file has passed its check. No board has the serial 0.
  let board: Board = stored ?? { ...newBoard({ id: options.board }, defaultTimeZone), serial: 0 };
  const scorers = scorersOf(services, board);
  const boardCalendar = platform.calendars.in(board.timeZone);
  const check = (item: ScoreRow): CheckedScore =>
    checkScore('score', item, board, undefined, platform.clock.now());
  const keys = new RowKeys(platform.database, options.source, basename(file));
  let earliest = platform.clock.now();

  return {
    fields: {
      [scorers.idField]: scorers.idColumn,
      // Unless the board is one for races, a time may only say when or how long, with the score in another column.
      value:
        board.order === 'LOW_FIRST'
          ? VALUE
          : { ...VALUE, vague: { names: ['time', 'duration'], rivals: /./ } },
      ...FIELDS,
      ...scorers.fields,
      metadata: {},
      privateMetadata: {},
      scoreId: {},
      ...(board.subscoreOrder && { subscore: SUBSCORE }),
    },
    dateField: 'occurredAt',
    read(cells) {
      const zone = cells.note('timeOfDay') ?? cells.note('occurredAt');
      const calendar = zone ? platform.calendars.in(zone) : boardCalendar;
      const id = required(scorers.idField, cells.id(scorers.idField));
      const item = {
        [scorers.idField]: id,
        value: required('value', cells.numberOrDuration('value', { isWhole: board.decimals === 0 })),
        subscore: cells.number('subscore', { isWhole: true }),
        // An empty date is an error, or an old score would count today.
        occurredAt: cells.has('occurredAt')
          ? required('occurredAt', cells.instant('occurredAt', 'timeOfDay', calendar, board.dayStartsAt))
          : undefined,
        segments: readSegments(cells),
        idempotencyKey: cells.id('idempotencyKey'),
        metadata: cells.metadata(),
        scoreId: cells.text('scoreId'),
        privateMetadata: cells.object('privateMetadata'),
        ...scorers.readName?.(cells, id),
      };
      if (board.order === 'HIGH_FIRST') checkLongestTime(cells);
      const { brokenRule } = check(item);
      if (brokenRule) throw brokenRule;
      return item.idempotencyKey === undefined ? { ...item, otherCells: otherCellsOf(cells) } : item;
    },
    identify: (item) =>
      item.idempotencyKey == null
        ? undefined
        : `the key ${JSON.stringify(item.idempotencyKey)} of ${JSON.stringify(idOf(item))}`,
    async findConflicts(items) {
      const keyed = items.map((item) => (item.idempotencyKey == null ? undefined : check(item)));
      const used = await selectUsedKeys(
        platform.database,
        keyed.flatMap((score) => (score ? [{ ...score, board }] : [])),
      );
      const unknown = await scorers.findUnknown?.(items);
      const own = await findOwnScores(platform.database, board, items);
      const hasOnlySeasons = board.periods.every((period) => period === 'SEASON');
      const times = hasOnlySeasons ? items.map((item) => check(item).occurredAt) : [];
      const seasons = await rankings.periods.seasonsAt(board, times);
      return keyed.map((score, index) => {
        if (hasOnlySeasons && !seasons[index])
          return betweenSeasons('score.occurredAt', board, times[index]!);
        if (own[index]) return own[index];
        if (unknown?.[index]) return unknown[index];
        const earlier = score && used.get(usedKeyId(board, score.entrantId, score.key!.text));
        if (!earlier || earlier.fingerprint === score.key!.fingerprint) return undefined;
        return keyReused('score', earlier.text);
      });
    },
    inspect: async (items) => (stored && !options.sameEvents ? keys.compare(board, items) : undefined),
    async plan() {
      keys.checkSameEvents();
      const settings = `adds up whole numbers, highest first, with days in ${board.timeZone}`;
      return stored ? [] : [`To be created: the board ${quoted(board.id)}, which ${settings}.`];
    },
    async begin() {
      board = stored ?? (await rankings.boards.create({ id: board.id }));
      return { board: [board.id] };
    },
    complete(item) {
      keys.assign(item);
      earliest = Math.min(earliest, item.occurredAt ?? earliest);
    },
    prepare: scorers.add,
    async write(items) {
      const results = await rankings.scores.submit({
        boardId: board.id,
        scores: items,
        fieldOf: () => 'score',
      });
      await keys.remember(board, items);
      return results.filter(({ duplicate }) => duplicate).length;
    },
    async finish({ repeated }) {
      const sentences: string[] = [];
      if (repeated > 0) {
        sentences.push(
          `${counted(repeated, 'scores')} had been imported before and did not count again; if the file holds new events that only look the same, pass --source NAME.`,
        );
      }
      if (options.snapshots) {
        sentences.push(`Took ${counted(await rankings.snapshots.takePast(board), 'snapshots')}.`);
        await rankings.history.takePast(board, earliest);
      }
      return sentences;
    },
    close: () => keys.close(),
  };
}

/** Few boards rank the longest time first, so "21:19" is more likely a match's result or a time of day. */
function checkLongestTime(cells: Cells): void {
  const text = cells.text('value')!;
  if (!text.includes(':')) return;
  const advice = 'A board for races has the order LOW_FIRST';
  if (/^\d+:\d\d$/.test(text))
    throw cells.invalid('value', `may be no duration. ${advice}; on this one, pass --map 'value=0:{COLUMN}'`);
  cells.remarks.push(`value: this board ranks the longest time first. ${advice}.`);
}
