// Reads a row of stores as changes: a field that the row lacks is undefined, and one that it leaves empty is null.
import { hash } from 'node:crypto';
import { badInput } from '../../../platform/errors';
import type { Location } from '../../../platform/geo/sphere';
import type { JsonObject } from '../../../platform/checks';
import { isTimeZone } from '../../../platform/time-zones';
import { checkChanges } from '../../../stores/store-input';
import { required, type Cells } from '../cells/cells';
import { hemisphereNote } from '../cells/notes';
import { parseCoordinates } from '../cells/numbers';
import { unlessGiven, type Field, type Fields } from '../fields';
import { quoted } from '../files/rows';
import { HOURS_FIELDS, readOpeningHours, type OpeningHours } from './store-hours';

export type StoreRow = ReturnType<typeof checkChanges> &
  Pick<OpeningHours, 'keptDays' | 'dates'> & {
    /** Keys to change in the stored metadata, where the row does not give all of it. */
    metadataKeys?: JsonObject;
    hasUnknownZone?: boolean;
  };

const withPrefixes = (...names: string[]): string[] =>
  names.flatMap((name) => ['', 'location', 'position', 'geo', 'coordinates'].map((prefix) => prefix + name));

const PAIRS = ['coordinates', 'latLng', 'lngLat'];
const pair = (...names: string[]): Field => ({
  names: names.map((name) => [name]),
  unless: unlessGiven('latitude', 'longitude'),
});
const addressPart = (...names: string[]): Field => ({
  names: names.map((name) => [name]),
  unless: (has) => (has('street') ? unlessGiven('address')(has) : 'it is only added to a street.'),
});

/** With `isWhole`, every row must be enough for a new store. */
export function storeFields({ isWhole, needsId }: { isWhole: boolean; needsId: boolean }): Fields {
  const place = {
    required: isWhole,
    alternatives: PAIRS,
    orElse: ', or both in one with --map coordinates=COLUMN',
  };
  return {
    id: {
      names: [
        ['storeid', 'shopid', 'placeid', 'locationid'],
        ['storenumber', 'storeno', 'storecode', 'code', 'ref'],
      ],
      required: needsId,
      orElse: ', or pass --generate-ids',
    },
    name: {
      names: [
        ['storename', 'shopname', 'placename'],
        ['title', 'store', 'shop'],
        ['businessname', 'locationname'],
      ],
      required: isWhole,
    },
    latitude: {
      ...place,
      names: [[...withPrefixes('lat', 'latitude'), 'latitudedeg', '纬度'], ['y']],
      note: hemisphereNote('south'),
    },
    longitude: {
      ...place,
      names: [[...withPrefixes('lng', 'lon', 'long', 'longitude'), 'longitudedeg', '经度'], ['x']],
      note: hemisphereNote('west'),
    },
    coordinates: pair(
      'coords',
      'geolocation',
      'geopoint',
      'locationcoordinates',
      'geometry',
      'wkt',
      'location',
    ),
    latLng: pair('latlon', 'latlong', 'latitudelongitude'),
    lngLat: pair('lonlat', 'longlat', 'longitudelatitude'),
    address: { names: [['addr', 'fulladdress'], ['formattedaddress'], ['addrfull']] },
    street: {
      names: [['streetaddress', 'addressline1', 'address1', 'addrstreet', 'addressstreet']],
      unless: unlessGiven('address'),
    },
    houseNumber: addressPart('addrhousenumber'),
    addressLine2: addressPart('address2'),
    city: addressPart('locality', 'town', 'addrcity', 'addresscity'),
    state: addressPart('province', 'administrativearea', 'addrstate', 'addressstate'),
    postalCode: addressPart('postcode', 'zip', 'zipcode', 'addrpostcode', 'addresspostalcode', 'addresszip'),
    tags: { names: [['categories'], ['tag', 'category'], ['primarycategory']] },
    rating: { names: [['stars']] },
    timeZone: { names: [['tz']] },
    ...HOURS_FIELDS,
    paused: {},
    deliveryArea: {},
    metadata: {},
  };
}

export function readStore(cells: Cells, now: number, generatesId: boolean): StoreRow {
  const given = <T>(field: string, value: T | undefined): T | null | undefined =>
    value ?? (cells.has(field) ? null : undefined);
  const name = cells.has('name') ? required('name', cells.line('name')) : undefined;
  const location = readLocation(cells);
  const generatedId =
    generatesId && name && location
      ? hash('sha256', JSON.stringify([name, location])).slice(0, 20)
      : undefined;
  const { keptDays, dates, ...openingHours } = readOpeningHours(cells, now);
  const { timeZone, hasUnknownZone } = readZone(cells);
  const changes = checkChanges({
    id: required('id', cells.id('id') ?? generatedId),
    name,
    location,
    address: cells.has('street') ? joinAddress(cells) : given('address', cells.text('address')),
    tags: given('tags', cells.list('tags')),
    rating: given('rating', cells.smallNumber('rating')),
    timeZone: given('timeZone', timeZone),
    ...openingHours,
    paused: given('paused', cells.flag('paused')),
    deliveryArea: given('deliveryArea', cells.object('deliveryArea')),
    metadata: cells.has('metadata') ? (cells.metadata() ?? null) : undefined,
  });
  const metadataKeys = cells.has('metadata') ? undefined : cells.metadataKeys();
  return { ...changes, metadataKeys, keptDays, dates, hasUnknownZone };
}

function readLocation(cells: Cells): Location | undefined {
  const field = ['latitude', 'longitude', ...PAIRS].find((each) => cells.has(each));
  if (!field) return undefined;
  const location = PAIRS.includes(field)
    ? readPair(cells, field)
    : {
        latitude: required('latitude', cells.degrees('latitude', 'NS')),
        longitude: required('longitude', cells.degrees('longitude', 'EW')),
      };
  if (location.latitude === 0 && location.longitude === 0)
    throw badInput('location', '0, 0 is in the Atlantic, and stands for a place that was not found.');
  return location;
}

function readPair(cells: Cells, field: string): Location {
  const value = required(field, cells.raw(field));
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  // GeoJSON puts the longitude first in such a list, and most other programs the latitude.
  if (field === 'coordinates' && text.startsWith('['))
    throw cells.invalid(field, 'may be in either order; pass --map latLng=COLUMN or --map lngLat=COLUMN');
  const location = parseCoordinates(text, field === 'lngLat');
  if (!location) throw cells.invalid(field, 'is not a latitude and a longitude, such as 37.73, -122.46');
  return location;
}

function joinAddress(cells: Cells): string | null {
  const lines = [['houseNumber', 'street'], ['addressLine2'], ['city'], ['state', 'postalCode']].map(
    (fields) => fields.flatMap((field) => cells.line(field, ', ') ?? []).join(' '),
  );
  return lines.filter(Boolean).join(', ') || null;
}

/** Finds the name in a text such as "GMT+04:00 Asia/Dubai". */
function readZone(cells: Cells): { timeZone?: string; hasUnknownZone?: boolean } {
  const text = cells.text('timeZone');
  if (text === undefined) return {};
  const timeZone = /[a-z]+(?:\/[\w+-]+)+/i.exec(text.slice(0, 200))?.[0] ?? text;
  if (isTimeZone(timeZone)) return { timeZone };
  cells.remarks.push(
    `timeZone: ${quoted(text)} is left out, since it is no IANA time zone that this server knows.`,
  );
  return { hasUnknownZone: true };
}
