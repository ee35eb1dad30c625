import { join } from 'node:path';
import { DAY } from '../../platform/clock';
import { CellTree, READ_CELLS, type CellReply } from '../../platform/geo/cell-tree';
import type { Location } from '../../platform/geo/sphere';
import type { Platform } from '../../platform/platform';
import { pagesById } from '../../platform/sql';
import type { Projection } from '../../streams/loader';
import { streamScript } from '../../streams/scripts';
import { scoredMemberOf, indexKeys, locationsOf, type StoreStream } from '../store-stream';

const LOAD = streamScript(__dirname, 'index.lua', 'load-index.lua');
const READ = streamScript('', READ_CELLS, join(__dirname, 'index.lua'), join(__dirname, 'read-index.lua'));
const POINTS_IN_MEMORY = 1_500_000;

/**
 * Where the stores are: a GEO key in Redis, whose cells this process keeps until the stream changes them. It
 * reflects the writes that this node has been told of.
 */
export function openStoreIndex(stream: StoreStream, { database, keys }: Platform): CellTree {
  const projection: Projection = {
    keys: indexKeys(keys),
    loadScript: LOAD,
    ttlMs: 30 * DAY,
    async *pages() {
      // Plain SQL, since a load reads every store and entities took twice the CPU.
      const pages = pagesById<Location & { id: string }>(database, 'stores', 'id, latitude, longitude');
      for await (const rows of pages) yield rows.map((row) => scoredMemberOf({ id: row.id, location: row }));
    },
  };
  const read = async (args: number[]): Promise<CellReply[]> => {
    const call = { script: READ, keys: projection.keys, args: [projection.ttlMs, ...args] };
    const { sequence, answer } = await stream.read<CellReply[]>(call, projection);
    // The node must drop the cells and stores that these outdate before it uses them together.
    await stream.syncListeners(sequence);
    return answer;
  };
  const tree = new CellTree({ read, reportsChanges: true, capacity: POINTS_IN_MEMORY });
  stream.listen({
    changed: (changes) => {
      for (const location of changes.flatMap(locationsOf)) tree.changed(location);
    },
    reset: () => tree.clear(),
  });
  return tree;
}
