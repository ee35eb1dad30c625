import { chunksOf, indexBy } from '../platform/collections';
import { vectorOf, type Location } from '../platform/geo/sphere';
import { fromJson, toJson, type Sql } from '../platform/sql';
import { boundsOf, StoredArea } from './delivery-area';
import { foldedTextOf } from './search/filter';
import { slotsOf } from './search/slots';
import type { StoreRecord } from './store';

/** Keeps a statement of the largest stores under the servers' default packet size. */
const ROWS_PER_INSERT = 200;
const NONE: readonly string[] = [];

export const STORE_COLUMNS = `id, number, name, latitude, longitude, address, tags, rating, time_zone AS timeZone, hours,
  closed_dates AS closedDates, paused, delivery_area AS deliveryArea, metadata`;

export type StoreRow = Pick<StoreRecord, 'id' | 'number' | 'name' | 'address' | 'rating' | 'timeZone'> &
  Location &
  Record<'tags' | 'closedDates', string> &
  Record<'hours' | 'deliveryArea' | 'metadata', string | null> & { paused: number };

export function toStore(row: StoreRow): StoreRecord {
  return {
    number: row.number,
    id: row.id,
    name: row.name,
    location: { latitude: row.latitude, longitude: row.longitude },
    address: row.address,
    tags: toList(row.tags),
    rating: row.rating,
    timeZone: row.timeZone,
    hours: fromJson(row.hours),
    closedDates: toList(row.closedDates),
    paused: row.paused === 1,
    deliveryArea: row.deliveryArea === null ? null : new StoredArea(row.deliveryArea),
    metadata: fromJson(row.metadata),
  };
}

export async function selectStores(sql: Sql, ids: readonly string[]): Promise<Map<string, StoreRecord>> {
  const rows = await sql.query<StoreRow>(`SELECT ${STORE_COLUMNS} FROM stores WHERE id IN (?)`, [ids]);
  return indexBy(rows.map(toStore), (store) => store.id);
}

export async function writeStores(sql: Sql, stores: StoreRecord[]): Promise<void> {
  for (const rows of chunksOf(stores.map(toColumns), ROWS_PER_INSERT)) {
    const columns = Object.keys(rows[0]!);
    await sql.execute(
      `INSERT INTO stores (${columns.join()}) VALUES ?
       ON DUPLICATE KEY UPDATE ${columns.map((column) => `${column} = VALUES(${column})`).join()}`,
      [rows.map((row) => Object.values(row))],
    );
  }
}

function toColumns(store: StoreRecord): Record<string, unknown> {
  const { x, y, z } = vectorOf(store.location);
  const area = store.deliveryArea && boundsOf(store.deliveryArea.geometry);
  return {
    id: store.id,
    number: store.number,
    name: store.name,
    latitude: store.location.latitude,
    longitude: store.location.longitude,
    address: store.address,
    tags: toJson(store.tags),
    rating: store.rating,
    time_zone: store.timeZone,
    hours: toJson(store.hours),
    closed_dates: toJson(store.closedDates),
    paused: store.paused,
    delivery_area: store.deliveryArea?.json ?? null,
    metadata: toJson(store.metadata),
    x,
    y,
    z,
    folded_text: foldedTextOf(store),
    slots: store.hours && slotsOf(store.hours),
    area_south: area?.south ?? null,
    area_west: area?.west ?? null,
    area_north: area?.north ?? null,
    area_east: area?.east ?? null,
  };
}

function toList(json: string): readonly string[] {
  return json === '[]' ? NONE : (JSON.parse(json) as string[]);
}
