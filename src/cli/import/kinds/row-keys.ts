// Tells a score that was imported before from a new one, for files that have no keys of their own.
import { hash } from 'node:crypto';
import type { Sql } from '../../../platform/sql';
import type { Board } from '../../../rankings/model/board';
import { saveRowDigests, selectRowDigests, type RowDigest } from '../../../rankings/storage/row-digests';
import type { GivenScore } from '../../../rankings/writing/score-rules';
import { CommandError } from '../../command-error';
import { counted } from '../../progress';
import type { Cells } from '../cells/cells';
import { plain } from '../column-names';
import { DiskMap } from '../disk-map';
import { quoted } from '../files/rows';
import { idOf, type Scorer } from './scorers';

export type ScoreRow = GivenScore & Scorer & { scoreId?: string; otherCells?: string };

/** What a row says in its unused columns, whatever their order, case and punctuation. Undefined if it has none. */
export function otherCellsOf(cells: Cells): string | undefined {
  const texts = cells
    .unused()
    .map((value) => plain(typeof value === 'string' ? value : (JSON.stringify(value) ?? '')));
  return texts.length > 0 ? texts.filter(Boolean).sort().join() : undefined;
}

/**
 * Makes a row's idempotency key from what it says and how many rows before it said the same. So equal rows all
 * count, and none counts twice when the file comes again, even if corrected, sorted, extended or saved another way.
 * Stored keys were made this way, so it must never change.
 *
 * A key leaves out the unused columns, which may be all that tells two tills' sales apart, but may as well be a rank
 * or the time of an export. So a digest of them is kept beside the key, and an import that differs in them asks.
 */
export class RowKeys {
  private readonly whileChecking = new DiskMap();
  private readonly whileWriting = new DiskMap();
  private differing = 0;
  private example?: ScoreRow;
  /** The file's digests minus the stored ones. It is 0 if rows with equal keys have only changed places. */
  private balance = 0;

  constructor(
    private readonly database: Sql,
    private readonly source: string | undefined,
    private readonly fileName: string,
  ) {}

  /** Takes the whole file in order, and compares its rows with those imported under the same keys. */
  async compare(board: Board, rows: ScoreRow[]): Promise<void> {
    const keyed = rows
      .filter(({ otherCells }) => otherCells !== undefined)
      .map((row) => ({ ...row, idempotencyKey: this.next(row, this.whileChecking) }));
    const digests = keyed.map(digestOf);
    const stored = await selectRowDigests(this.database, board, digests);
    digests.forEach(({ key, digest }, index) => {
      const earlier = stored.get(key) ?? digest;
      if (earlier === digest) return;
      this.differing++;
      this.example ??= keyed[index];
      this.balance = (this.balance + digest - earlier) | 0;
    });
  }

  checkSameEvents(): void {
    if (this.balance === 0) return;
    const { value, occurredAt } = this.example!;
    const when = occurredAt == null ? '' : ` at ${new Date(occurredAt).toISOString()}`;
    throw new CommandError(
      `The file has ${counted(this.differing, 'scores')} like earlier imports in all but the unused columns, such as ${value} for ${quoted(idOf(this.example!))}${when}. Nothing was written.\n` +
        'If the file holds other events, name it with --source NAME. If they are the same, pass --same-events.',
    );
  }

  assign(row: ScoreRow): void {
    row.idempotencyKey ??= this.next(row, this.whileWriting);
  }

  /** For rows that have been written. */
  remember(board: Board, rows: ScoreRow[]): Promise<void> {
    const digests = rows.filter(({ otherCells }) => otherCells !== undefined).map(digestOf);
    return saveRowDigests(this.database, board, digests);
  }

  close(): void {
    this.whileChecking.close();
    this.whileWriting.close();
  }

  private next(row: ScoreRow, occurrences: DiskMap): string {
    const { value, subscore, occurredAt, segments, metadata } = row;
    // Without a date, only the file's name tells this week's "ann, 10" from last week's.
    const source = this.source ?? (occurredAt == null ? this.fileName : '');
    const sortedMetadata = metadata && Object.entries(metadata).sort(([a], [b]) => (a < b ? -1 : 1));
    const said = [source, idOf(row), value, occurredAt, segments?.toSorted(), sortedMetadata];
    const digest = hash('sha256', JSON.stringify(subscore ? [...said, subscore] : said), 'buffer');
    const stem = `import:${digest.toString('base64url', 0, 15)}`;
    return `${stem}:${occurrences.count(stem)}`;
  }
}

function digestOf(row: ScoreRow): RowDigest {
  const key = row.idempotencyKey!;
  const withoutOccurrence = key.slice(0, key.lastIndexOf(':'));
  const digest = hash('sha256', `${withoutOccurrence}:${row.otherCells}`, 'buffer').readUInt32BE();
  return { entrantId: idOf(row), key, digest };
}
