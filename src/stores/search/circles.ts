import type { CallerId } from '../../access/caller';
import type { Dependency } from '../../access/context';
import type { HeavyWork } from '../../limits/heavy-work';
import type { Area } from '../../platform/geo/area';
import type { CellTree } from '../../platform/geo/cell-tree';
import type { Location } from '../../platform/geo/sphere';
import { locationsOf, type StoreStream } from '../store-stream';
import { payerForCells } from './finder';
import type { Scanner } from './scanner';

/** Says which stores are in a circle, without loading them, and when that may have changed. */
export class Circles {
  /** Rises whenever a store comes, goes or moves. */
  private version = 0;

  constructor(
    private readonly stream: StoreStream,
    private readonly index: CellTree,
    private readonly scanner: Scanner,
    private readonly heavyWork: HeavyWork,
  ) {
    const outdate = (): void => {
      this.version++;
    };
    this.listen(outdate, outdate);
  }

  /** The nearest `limit`. Reflects every acknowledged write. */
  async idsIn(area: Area, limit: number, caller: CallerId): Promise<string[]> {
    await this.stream.syncAcknowledged();
    const beforeRead = payerForCells(this.heavyWork, caller);
    const { hits, isExact } = await this.index.nearest({ area, limit, beforeRead });
    const found = isExact ? hits : await this.scanner.scan({ area, limit, caller, now: 0 });
    return [...new Set(found.map(({ id }) => id))];
  }

  /** Make it before calling `idsIn`. */
  dependency(): Dependency {
    const { version } = this;
    return async () => {
      await this.stream.syncAcknowledged();
      return this.version === version;
    };
  }

  /** Names the places that a store has come to or left, or resets if that is anywhere. Returns what stops that. */
  listen(changed: (locations: Location[]) => void, reset: () => void): () => void {
    return this.stream.listen({
      changed(changes) {
        const locations = changes.flatMap(locationsOf);
        if (locations.length > 0) changed(locations);
      },
      reset,
    });
  }
}
