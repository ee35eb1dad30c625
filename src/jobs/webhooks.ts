import { randomUUID } from 'node:crypto';
import { HOUR, SECOND, type Clock } from '../platform/clock';
import { withAnyKey, type Secrets } from '../platform/secrets';
import type { Sql } from '../platform/sql';
import { decrypt, encrypt } from './encryption';
import { RetryAfterError, type Handler, type Job, type JobDefiner } from './job';
import { JobStore } from './job-store';
import { WebhookReceiver, type Message } from './webhook-receiver';

const CONCURRENCY = 8;

/** These are sent only if WEBHOOK_EVENTS names them. */
export const OPTIONAL_EVENTS = ['user.followed', 'follow.requested', 'user.deleted'] as const;
export type OptionalEvent = (typeof OPTIONAL_EVENTS)[number];
const OPTIONAL_KIND = 'people-webhook';
const ALERT_KIND = 'alert-webhook';
const ALERT_LASTS_MS = HOUR;

export interface WebhookSettings {
  events: OptionalEvent[];
  url: string;
  secrets: Secrets;
}

interface Composed {
  id: string;
  event: object;
}

interface Expiring {
  expiresAt: number;
}

/** Queues webhooks as jobs, so that each is sent at least once. */
export class Webhooks {
  private readonly secret: string;
  private readonly events: OptionalEvent[];
  private readonly plain: Job<Composed>;
  /** A kind of its own, so that a rush of follows holds up no other webhook. */
  private readonly optional: Job<Composed>;
  /** A kind of its own, so that a sign-in code never waits behind a night's snapshots. */
  private readonly encrypted: Job<Message & Expiring>;
  /** A kind of its own, since one score can make a thousand. */
  private readonly alerts: Job<Composed & Expiring>;

  constructor(
    jobs: JobDefiner,
    private readonly clock: Clock,
    { url, secrets, events }: WebhookSettings,
  ) {
    const receiver = new WebhookReceiver(url, secrets);
    this.secret = secrets[0];
    this.events = events;
    const send: Handler<Composed> = ({ id, event }, signal) =>
      receiver.post({ id, body: JSON.stringify(event) }, signal);
    this.plain = jobs.define('webhook', send, { concurrency: CONCURRENCY });
    this.optional = jobs.define(OPTIONAL_KIND, send, { concurrency: CONCURRENCY });
    this.encrypted = jobs.define(
      'sealed-webhook',
      this.untilExpiry(({ id, body }, signal) =>
        receiver.post({ id, body: withAnyKey(secrets, (secret) => decrypt(secret, body)) }, signal),
      ),
      { concurrency: CONCURRENCY, maxDelayMs: 15 * SECOND },
    );
    this.alerts = jobs.define(ALERT_KIND, this.untilExpiry(send), { concurrency: CONCURRENCY });
  }

  /** Records a webhook for each of `data` in the caller's transaction; call `Jobs.wake` after the commit. */
  enqueue(sql: Sql, type: string, data: object[]): Promise<void> {
    return this.plain.enqueueAll(sql, this.composeAll(type, data));
  }

  isOn(type: OptionalEvent): boolean {
    return this.events.includes(type);
  }

  /** The same as `enqueue` for an event that may be turned off. */
  async enqueueIfOn(sql: Sql, type: OptionalEvent, data: object[]): Promise<void> {
    if (this.isOn(type)) await this.optional.enqueueAll(sql, this.composeAll(type, data));
  }

  /** The same for `rank.overtaken`, which is dropped unsent once it is no longer news. */
  enqueueAlerts(sql: Sql, data: object[]): Promise<void> {
    const expiresAt = this.clock.now() + ALERT_LASTS_MS;
    const messages = this.composeAll('rank.overtaken', data);
    return this.alerts.enqueueAll(
      sql,
      messages.map(([id, message]) => [id, { ...message, expiresAt }]),
    );
  }

  /** Drops the unsent follow events and alerts that name an erased user. */
  async forgetUser(sql: Sql, userId: string): Promise<void> {
    const naming = (...fields: string[]): string[] =>
      fields.map((field) => `"${field}":${JSON.stringify(userId)}`);
    await new JobStore(sql).deleteContaining(OPTIONAL_KIND, naming('followerId', 'followeeId'));
    await new JobStore(sql).deleteContaining(ALERT_KIND, naming('userId', 'overtakenBy'));
  }

  /** The same as `enqueue` for one that is stored encrypted, and dropped unsent after `lastsMs`. */
  enqueueEncrypted(sql: Sql, type: string, data: object, lastsMs: number): Promise<void> {
    const { id, event } = this.compose(type, data);
    const body = encrypt(this.secret, JSON.stringify(event));
    return this.encrypted.enqueue(sql, id, { id, body, expiresAt: this.clock.now() + lastsMs });
  }

  private untilExpiry<Payload>(send: Handler<Payload>): Handler<Payload & Expiring> {
    return async (payload, signal) => {
      if (this.clock.now() >= payload.expiresAt) return;
      await send(payload, signal).catch((error: unknown) => {
        const isTooLate =
          error instanceof RetryAfterError && this.clock.now() + error.waitMs >= payload.expiresAt;
        if (!isTooLate) throw error;
      });
    };
  }

  private composeAll(type: string, data: object[]): [string, Composed][] {
    return data.map((each) => this.compose(type, each)).map((message) => [message.id, message]);
  }

  private compose(type: string, data: object): Composed {
    return {
      id: `msg_${randomUUID()}`,
      event: { type, timestamp: new Date(this.clock.now()).toISOString(), data },
    };
  }
}
