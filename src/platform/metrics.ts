import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { ERROR_CODES } from './errors';

const PREFIX = 'rankwire_';
const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const SENT_CODES = [...ERROR_CODES, 'INTERNAL_SERVER_ERROR', 'BAD_REQUEST'] as const;

/**
 * One node's Prometheus metrics. Hot paths count in plain numbers (`metrics.cacheReads.hit++`), which are
 * read at each scrape. Every label's values are fixed by the code, so no caller can add a series.
 */
export class Metrics {
  readonly registry = new Registry();

  readonly requestSeconds = this.histogram('request_seconds', 'Time to answer a query or mutation.', SECONDS);
  private readonly errors = this.tally('errors_total', 'Errors sent to callers.', 'code', SENT_CODES);
  readonly batchItems = this.histogram('batch_items', 'Items in a group commit.', [1, 4, 16, 64, 256, 1024]);
  readonly commitSeconds = this.histogram('commit_seconds', 'Time to commit a batch to MySQL.', SECONDS);
  readonly projectionLagSeconds = this.histogram(
    'projection_lag_seconds',
    'Time from a commit until Redis has it.',
    SECONDS,
  );
  readonly repairs = this.tally('repairs_total', 'Repairs of a stream in Redis.', 'kind', [
    'replay',
    'generation',
  ]);
  readonly loadSeconds = this.histogram('load_seconds', 'Time to load a projection into Redis.', SECONDS);
  readonly cacheReads = this.tally(
    'cache_reads_total',
    'Reads of cached records, such as profiles.',
    'result',
    ['hit', 'miss'],
  );
  readonly locks = this.tally('locks_total', 'Redis locks.', 'event', ['taken', 'lost']);
  readonly jobs = new Counter({
    ...this.describe('jobs_total', 'Tries of background jobs.'),
    labelNames: ['kind', 'outcome'] as const,
  });

  /** Every kind of malformed request counts as BAD_REQUEST. */
  countError(code: unknown): void {
    this.errors[SENT_CODES.find((known) => known === code) ?? 'BAD_REQUEST']++;
  }

  /** A level that its owner keeps anyway. If `read` fails, the value is NaN and the scrape goes on. */
  gauge(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({
      ...this.describe(name, help),
      collect: async () => gauge.set(await Promise.resolve(read()).catch(() => NaN)),
    });
  }

  /** A total that its owner keeps anyway. */
  counter(name: string, help: string, read: () => number): void {
    const counter: Counter = new Counter({
      ...this.describe(name, help),
      collect: () => {
        counter.reset();
        counter.inc(read());
      },
    });
  }

  private tally<Value extends string>(
    name: string,
    help: string,
    label: string,
    values: readonly Value[],
  ): Record<Value, number> {
    const counts = Object.fromEntries(values.map((value) => [value, 0])) as Record<Value, number>;
    const counter: Counter = new Counter({
      ...this.describe(name, help),
      labelNames: [label],
      collect: () => {
        counter.reset();
        for (const value of values) counter.inc({ [label]: value }, counts[value]);
      },
    });
    return counts;
  }

  private histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ ...this.describe(name, help), buckets });
  }

  private describe(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: PREFIX + name, help, registers: [this.registry] };
  }
}
