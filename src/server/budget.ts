import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { subjectOf, type Caller } from '../graphql/context';
import type { MaybePromise } from '../platform/async';
import { SECOND } from '../platform/clock';
import { hasCode } from '../platform/errors';
import type { Limit } from '../platform/rate-limits/limit';
import type { BudgetSettings } from '../platform/rate-limits/pace';
import { PettyCash } from '../platform/rate-limits/petty-cash';
import { overLimit, type RateLimits } from '../platform/rate-limits/rate-limits';
import { costLimits } from '../platform/rate-limits/user-limits';
import { LIMITS } from './limits';

/** One caller's refusals leave this far apart, so that a client that retries at once cannot keep the node busy. */
const REFUSAL_GAP_MS = 20;
const MAX_REFUSAL_WAIT_MS = 2 * SECOND;
const PETTY_SECONDS = 10;
const PETTY_POINTS = 200;
const FREE_BYTES = 4096;
const BYTES_A_POINT = 256;

/** The cost of reading a request of this size. */
export function costOfBytes(bytes: number): number {
  return bytes > FREE_BYTES ? Math.ceil(bytes / BYTES_A_POINT) : 0;
}

/** The cost of parsing a new document of this length. */
export function costOfText(length: number): number {
  return 25 + Math.min(Math.ceil(length / 8), LIMITS.tokens);
}

/** The cost of validating a new document. */
export function costOfShape({
  selections,
  comparisons,
}: {
  selections: number;
  comparisons: number;
}): number {
  return 3 * selections + Math.floor(comparisons / 4);
}

/** Stands for a request's cost until that is known. */
export const MAX_REQUEST_COST =
  costOfBytes(LIMITS.bodyBytes) + costOfText(Infinity) + costOfShape(LIMITS) + LIMITS.cost;

/** The points that each user and each anonymous address may spend, across all nodes. */
export class Budget {
  private readonly limits: Limit[];
  private readonly pettyCash: PettyCash;
  private readonly lastRefusals = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    private readonly rateLimits: RateLimits,
    settings: BudgetSettings,
  ) {
    this.limits = costLimits(settings);
    const limit = Math.min(settings.rateLimitRate * PETTY_SECONDS, settings.rateLimitBurst);
    this.pettyCash = new PettyCash(PETTY_SECONDS * SECOND, limit, PETTY_POINTS);
  }

  /** Rejects with RATE_LIMITED. A retry pays for every step again, so the wait covers `otherPoints` too. */
  charge(caller: Caller, points: number, otherPoints = 0): MaybePromise<void> {
    if (caller.kind === 'backend' || points === 0) return undefined;
    const subject = subjectOf(caller);
    if (this.pettyCash.covers(subject, points)) return undefined;
    return this.rateLimits
      .take(subject, this.limits, points)
      .catch((refusal: unknown) => this.refuseInTurn(subject, this.lengthen(refusal, points, otherPoints)));
  }

  private lengthen(refusal: unknown, points: number, otherPoints: number): unknown {
    const bucket = this.limits[0]!;
    // Once the bucket is full, waiting adds nothing.
    const extraMs = (Math.min(otherPoints, bucket.max - points) / bucket.max) * bucket.periodMs;
    if (extraMs <= 0 || !hasCode(refusal, 'RATE_LIMITED')) return refusal;
    return overLimit(bucket, refusal.extensions.retryAfterMs! + Math.ceil(extraMs));
  }

  private async refuseInTurn(subject: string, refusal: unknown): Promise<never> {
    const now = performance.now();
    const turn = (this.lastRefusals.get(subject) ?? -Infinity) + REFUSAL_GAP_MS;
    const waitMs = Math.min(Math.max(0, turn - now), MAX_REFUSAL_WAIT_MS);
    this.lastRefusals.set(subject, now + waitMs);
    if (waitMs > 0) await sleep(waitMs);
    throw refusal;
  }
}
