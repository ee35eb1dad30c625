import type { Services } from '../../app/services';
import { allOf } from '../../platform/async';
import { chunksOf } from '../../platform/collections';
import type { Ranking } from '../../rankings/ranking';
import type { Snapshot } from '../../rankings/snapshots/archive';
import { BoardStreams } from '../../rankings/standings/board-stream';
import { comparePlaces, flip, reachedAtOf, type Place } from '../../rankings/standings/place';
import { rankingProjection } from '../../rankings/standings/ranking-projection';
import type { Catalog } from '../../stores/catalog';
import type { StoreRecord } from '../../stores/store';
import { formatHours } from '../import/hours';
import type { Table } from './write-table';

const PAGE_SIZE = 1000;

interface Finisher {
  rank: number;
  userId: string | null;
  nickname: string | null;
  score: number;
}

type StoreLine = Omit<StoreRecord, 'location' | 'number'> & StoreRecord['location'];

/**
 * Reads the standings from MySQL by user and sorts them here. Paging by rank would drop or repeat whoever moved
 * past the cursor meanwhile.
 */
export function rankingTable(
  { platform, streams, people }: Services,
  ranking: Ranking,
): Table<Finisher & { reachedAt: string }> {
  const { board } = ranking;
  async function* pages(): AsyncGenerator<(Finisher & { reachedAt: string })[]> {
    const stream = new BoardStreams(streams, platform.keys).of(board);
    const all: { userId: string; place: Place }[] = [];
    for await (const rows of rankingProjection(platform, stream, ranking).pages()) {
      for (const [userId, key, tie] of rows) all.push({ userId, place: [Number(key), String(tie)] });
    }
    all.sort((a, b) => comparePlaces(a.place, b.place));

    let [position, rank] = [0, 0];
    for (const chunk of chunksOf(all, PAGE_SIZE)) {
      const profiles = await allOf(chunk.map(({ userId }) => people.users.shown(userId)));
      yield chunk.map(({ userId, place }, index) => {
        const sharesRank = board.ties === 'SHARED' && all[position - 1]?.place[0] === place[0];
        position++;
        if (!sharesRank) rank = position;
        const reachedAt = new Date(reachedAtOf(place)).toISOString();
        return {
          rank,
          userId,
          nickname: profiles[index]!.nickname,
          score: flip(board, place[0]),
          reachedAt,
        };
      });
    }
  }
  return { columns: ['rank', 'userId', 'nickname', 'score', 'reachedAt'], pages: pages() };
}

export function snapshotTable(
  { rankings, people }: Services,
  snapshot: Snapshot,
): Table<Finisher & { disqualified: boolean }> {
  async function* pages(): AsyncGenerator<(Finisher & { disqualified: boolean })[]> {
    for (let start = 0; ; start += PAGE_SIZE) {
      const entries = await rankings.snapshots.archive.entries(snapshot, start, PAGE_SIZE);
      if (entries.length === 0) return;
      const profiles = await allOf(
        entries.map(({ userId }) => (userId === null ? null : people.users.find(userId))),
      );
      yield entries.map(({ rank, score }, index) => {
        const user = profiles[index];
        return {
          rank,
          userId: user?.id ?? null,
          nickname: user?.nickname ?? null,
          score,
          disqualified: user?.banned ?? false,
        };
      });
    }
  }
  return { columns: ['rank', 'userId', 'nickname', 'score', 'disqualified'], pages: pages() };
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
      'closedDates',
      'paused',
      'deliveryArea',
      'metadata',
    ],
    pages: pages(),
    inCsv: ({ tags, hours, closedDates }) => ({
      tags: tags.some((tag) => /[,;|]|^[\s[{]|\s$/.test(tag)) ? tags : tags.join('|'),
      hours: hours && formatHours(hours),
      closedDates: closedDates.join('|'),
    }),
  };
}
