import type { JsonObject } from '../platform/checks';
import type { Location } from '../platform/geo/sphere';
import type { DeliveryArea, StoredArea } from './delivery-area';
import type { Hours } from './hours';

/** All that the backend says of a store, checked. */
export interface StoreData {
  id: string;
  name: string;
  location: Location;
  address: string | null;
  tags: readonly string[];
  rating: number | null;
  timeZone: string | null;
  hours: readonly Hours[] | null;
  /** Sorted. */
  closedDates: readonly string[];
  paused: boolean;
  deliveryArea: DeliveryArea | null;
  metadata: JsonObject | null;
}

/** A store as the rest of the server sees one. It is shared through the cache, so it is never changed. */
export interface StoreRecord extends Readonly<Omit<StoreData, 'deliveryArea'>> {
  readonly deliveryArea: StoredArea | null;
  /** Likes and views belong to this, so a store made later under the same id starts without any. */
  readonly number: number;
}

/** Records list their fields in one order, wherever they come from. */
export function isSameStore(a: StoreRecord, b: StoreRecord): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
