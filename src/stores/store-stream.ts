// The stream through which every write to a store goes. It keeps the GEO index, the Bloom filter of ids and
// each node's cache in step with MySQL.
import { geohashOf } from '../platform/geo/cell';
import { memberOf, pointOf } from '../platform/geo/members';
import type { Location } from '../platform/geo/sphere';
import type { Keys } from '../platform/keys';
import type { Transaction } from '../streams/transaction';
import { bloomKeys } from '../streams/known-ids';
import { streamScript } from '../streams/scripts';
import type { Stream } from '../streams/stream';
import type { Streams } from '../streams/streams';
import type { StoreRecord } from './store';

const NAME = 'stores';
const PROJECT = streamScript(__dirname, 'search/index.lua', '../streams/bloom.lua', 'project.lua');

/** A store was created, edited or deleted. The rest is set only if its member of the index changes. */
export interface StoreChange {
  id: string;
  /** The member that it had. */
  from?: string;
  /** The member that it has now, and its score, as text because Lua would round a number. */
  to?: [member: string, score: string];
}

export type StoreStream = Stream<StoreChange>;
export type StoreTransaction = Transaction<StoreChange>;

/** A store's member of the GEO index, and its score. */
export function scoredMemberOf({ id, location }: Pick<StoreRecord, 'id' | 'location'>): [string, string] {
  return [memberOf(id, location), String(geohashOf(location))];
}

export function changeBetween(id: string, before?: StoreRecord, after?: StoreRecord): StoreChange {
  const from = before && memberOf(id, before.location);
  const to = after && scoredMemberOf(after);
  return from === to?.[0] ? { id } : { id, from, to };
}

/** The places that the store has left or come to. */
export function locationsOf({ from, to }: StoreChange): Location[] {
  return [from, to?.[0]].flatMap((member) => (member ? pointOf(member).location : []));
}

/** The marker, tombstones and data of the GEO index. */
export function indexKeys(keys: Keys): string[] {
  return ['marker', 'tombstones', 'data'].map((part) => keys.of(NAME, 'index', part));
}

export function openStoreStream(streams: Streams, keys: Keys): StoreStream {
  const touched = [...indexKeys(keys), ...bloomKeys(keys, NAME)];
  return streams.open<StoreChange>(NAME, { script: PROJECT, keysOf: () => touched });
}
