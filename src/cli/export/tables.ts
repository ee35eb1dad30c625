import type { Services } from '../../app/services';
import { allOf } from '../../platform/async';
import type { Snapshot } from '../../rankings/closing/snapshots';
import { kindOf, type Ranked } from '../../rankings/model/entrants';
import type { Ranking } from '../../rankings/model/ranking';
import { checkKept } from '../../rankings/model/retention';
import { pageRanker } from '../../rankings/model/ranks';
import {
  compareSortKeys,
  hasSubscore,
  reachedAtOf,
  scoreOf,
  subscoreOf,
} from '../../rankings/model/sort-key';
import { findBoard } from '../../rankings/storage/boards';
import { pagesOfRanking } from '../../rankings/storage/ranking-rows';
import type { Catalog } from '../../stores/catalog';
import type { StoreRecord } from '../../stores/store';
import { formatHours } from '../import/cells/hours';
import { sortOnDisk } from './sort-on-disk';
import { listCell, type Table } from './write-table';

const PAGE_SIZE = 1000;

interface Finisher {
  rank: number;
  userId?: string | null;
  nickname?: string | null;
  entrantId?: string | null;
  name?: string | null;
  score: number;
  subscore?: number;
}

type StoreLine = Omit<StoreRecord, 'location' | 'number'> & StoreRecord['location'];

/**
 * Reads the standings from MySQL by entrant and sorts them on disk. Paging by rank would drop or repeat whoever moved
 * past the cursor meanwhile.
 */
export function rankingTable(
  { platform, rankings }: Services,
  ranking: Ranking,
): Table<Finisher & { reachedAt: string }> {
  checkKept(ranking);
  const { board } = ranking;
  const entrants = rankings.entrantsOf(ranking);
  async function* pages(): AsyncGenerator<(Finisher & { reachedAt: string })[]> {
    const rankPage = pageRanker(board);
    for await (const rows of sortOnDisk(pagesOfRanking(platform.database, ranking), compareSortKeys)) {
      const ranks = rankPage(rows);
      const shown = await allOf(rows.map(({ entrantId }) => entrants.shown(entrantId)));
      yield rows.map((row, index) => ({
        rank: ranks[index]!,
        ...entrantCells(ranking, shown[index]!),
        score: scoreOf(board, row),
        subscore: subscoreOf(board, row) ?? undefined,
        reachedAt: new Date(reachedAtOf(row)).toISOString(),
      }));
    }
    // Pruning may have begun while the ranking was being read.
    checkKept({ ...ranking, board: (await findBoard(platform.database, { serial: board.serial })) ?? board });
  }
  return {
    columns: ['rank', ...entrantColumns(ranking), ...scoreColumns(ranking), 'reachedAt'],
    pages: pages(),
  };
}

export function snapshotTable(
  { rankings }: Services,
  snapshot: Snapshot,
): Table<Finisher & { disqualified: boolean }> {
  async function* pages(): AsyncGenerator<(Finisher & { disqualified: boolean })[]> {
    for (let start = 0; ; start += PAGE_SIZE) {
      const entries = await rankings.snapshots.entries(snapshot, start, PAGE_SIZE);
      if (entries.length === 0) return;
      const found = await allOf(entries.map((entry) => rankings.snapshots.entrantOf(entry)));
      const disqualified = await allOf(entries.map((entry) => rankings.snapshots.isDisqualified(entry)));
      yield entries.map(({ rank, score, subscore }, index) => {
        const entrant = found[index]!;
        return {
          rank,
          ...entrantCells(snapshot, entrant),
          score,
          subscore: subscore ?? undefined,
          disqualified: disqualified[index]!,
        };
      });
    }
  }
  return {
    columns: ['rank', ...entrantColumns(snapshot), ...scoreColumns(snapshot), 'disqualified'],
    pages: pages(),
  };
}

function entrantColumns(ranked: Ranked): ['userId', 'nickname'] | ['entrantId', 'name'] {
  return kindOf(ranked) === 'user' ? ['userId', 'nickname'] : ['entrantId', 'name'];
}

/** Null stands for one who has been deleted. */
function entrantCells(
  ranked: Ranked,
  entrant: { id: string; nickname?: string; name?: string } | null,
): Partial<Finisher> {
  const [id, name] = entrantColumns(ranked);
  return { [id]: entrant?.id ?? null, [name]: entrant?.[name] ?? null };
}

function scoreColumns(ranking: Ranking | Snapshot): ('score' | 'subscore')[] {
  return hasSubscore(ranking) ? ['score', 'subscore'] : ['score'];
}

/** In the form that `rankwire import stores` reads back. */
export function storeTable(catalog: Catalog): Table<StoreLine> {
  async function* pages(): AsyncGenerator<StoreLine[]> {
    for await (const stores of catalog.pages(PAGE_SIZE)) {
      yield stores.map(({ id, name, location, number: _number, ...rest }) => ({
        id,
        name,
        ...location,
        ...rest,
      }));
    }
  }
  return {
    columns: [
      'id',
      'name',
      'latitude',
      'longitude',
      'address',
      'tags',
      'rating',
      'timeZone',
      'hours',
      'specialHours',
      'closedDates',
      'paused',
      'deliveryArea',
      'metadata',
    ],
    pages: pages(),
    inCsv: ({ tags, hours, specialHours, closedDates }) => ({
      tags: listCell(tags),
      hours: hours && formatHours(hours),
      specialHours: specialHours.length > 0 ? specialHours : null,
      closedDates: closedDates.join('|'),
    }),
  };
}
