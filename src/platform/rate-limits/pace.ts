import { LRUCache } from 'lru-cache';
import { SECOND } from '../clock';
import { AppError } from '../errors';

export interface BudgetSettings {
  rateLimitRate: number;
  rateLimitBurst: number;
}

/** A budget in this process, for work that is put off rather than refused. */
export class Pace {
  private fullAt = 0;

  constructor(private readonly settings: BudgetSettings) {}

  /** Spends the points, and returns how many milliseconds to wait before using them. */
  reserve(points: number): number {
    const msAPoint = SECOND / this.settings.rateLimitRate;
    const now = performance.now();
    this.fullAt = Math.max(this.fullAt, now) + points * msAPoint;
    return Math.max(0, this.fullAt - now - this.settings.rateLimitBurst * msAPoint);
  }
}

/** A pace for each caller. */
export class Paces {
  private readonly bySubject: LRUCache<string, Pace>;

  constructor(
    settings: BudgetSettings,
    /** The longest wait, and what to say of a longer one. */
    private readonly limit?: { waitMs: number; cause: string },
  ) {
    this.bySubject = new LRUCache({ max: 10_000, memoMethod: () => new Pace(settings) });
  }

  waitMsOf(subject: string): number {
    return this.bySubject.peek(subject)?.reserve(0) ?? 0;
  }

  /** For work whose size is known only once it is done. */
  owe(subject: string, points: number): void {
    this.bySubject.memo(subject).reserve(points);
  }

  /** Waits for the subject's earlier work to be paid off, though not for this. Past the longest wait, it throws. */
  spend(subject: string, points: number): Promise<void> | undefined {
    const pace = this.bySubject.memo(subject);
    const waitMs = pace.reserve(0);
    if (this.limit && waitMs > this.limit.waitMs) {
      const retryAfterMs = Math.ceil(waitMs - this.limit.waitMs);
      const message = `${this.limit.cause}; try again in ${Math.ceil(retryAfterMs / SECOND)} s.`;
      throw new AppError('UNAVAILABLE', message, { retryAfterMs });
    }
    pace.reserve(points);
    return waitMs > 0 ? new Promise((resolve) => setTimeout(resolve, waitMs)) : undefined;
  }
}

/**
 * For reads whose size only the data knows, so that no query's cost can include it: the follows of a user who
 * has thousands, or the stores that a filter passes over. Queries and subscriptions draw on it alike.
 */
export function largeReadPaces({ rateLimitRate, rateLimitBurst }: BudgetSettings): Paces {
  return new Paces(
    { rateLimitRate, rateLimitBurst: rateLimitBurst / 8 },
    { waitMs: 5 * SECOND, cause: 'Too many large reads of yours are waiting' },
  );
}

/**
 * For the rows that a caller has Redis load by asking for past periods. It is apart from the large reads,
 * because one big ranking runs up a debt of minutes.
 */
export function loadPaces({ rateLimitRate, rateLimitBurst }: BudgetSettings): Paces {
  return new Paces(
    { rateLimitRate, rateLimitBurst: 25 * rateLimitBurst },
    { waitMs: 0, cause: 'You have had too many entries of past periods loaded' },
  );
}
