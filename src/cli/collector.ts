import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';

/** With more cores than this, the collector's helper threads may find one that is free. */
const FEW_CORES = 2;

export function tuneCollectorForRequests(): void {
  // V8 takes what survives a collection for long-lived, and from then on makes such objects in the old
  // generation. Under load that is whatever requests were in flight, and each of those objects then keeps all
  // that it points to alive until the next full collection.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Helpers that share a busy core with the event loop add their hand-overs to the work, and shorten nothing.
  if (availableParallelism() <= FEW_CORES) setFlagsFromString('--no-parallel-scavenge');
}
