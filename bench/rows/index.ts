import type { Row } from '../trial';
import { entrySize, loadFive, SNAPSHOTS } from './bulk';
import { couriers } from './couriers';
import { ENTRANTS } from './entrants';
import { EXPORTS } from './exports';
import { fanOut } from './fan-out';
import { fields } from './fields';
import { greedy } from './greedy';
import { importScores } from './import';
import { scopedKey } from './keys';
import { LEAGUE_ROWS } from './leagues';
import { MAIN } from './main';
import { PEOPLE } from './people';
import { hotPage, writeSix } from './periods';
import { idleSockets, rankWatchers } from './rank-watchers';
import { RETENTION } from './retention';
import { RESULTS } from './results';
import { SCALE } from './scale';
import { SHAPES } from './shapes';
import { STORES } from './stores';
import { TRANSFER } from './transfer';

/** In the order of a run. Rows that add millions of scores to the shared data come after those that they would slow. */
export const GROUPS: Record<string, Row[]> = {
  main: MAIN,
  periods: [hotPage, writeSix],
  live: [fanOut, rankWatchers, couriers, idleSockets],
  limits: [greedy],
  keys: [scopedKey],
  stores: STORES,
  people: PEOPLE,
  entrants: ENTRANTS,
  scale: SCALE,
  shapes: SHAPES,
  leagues: LEAGUE_ROWS,
  results: RESULTS,
  disk: RETENTION,
  transfer: [...TRANSFER, ...EXPORTS],
  fields: [fields],
  bulk: [entrySize, loadFive, ...SNAPSHOTS, importScores],
};
