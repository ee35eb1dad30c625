import { setFlagsFromString } from 'node:v8';

/**
 * V8 takes what survives a collection for long-lived, and from then on makes such objects in the old
 * generation. Under load that is whatever requests were in flight, and each of those objects then keeps all
 * that it points to alive until the next full collection.
 */
export function tuneCollectorForRequests(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
