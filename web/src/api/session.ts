interface Credentials {
  user: { id: string };
  accessToken: string;
  refreshToken: string;
}

interface Reply {
  data?: { credentials: Credentials } | null;
  errors?: { message: string; extensions?: { code?: string } }[];
}

export interface SessionOptions {
  url: string;
  storage: Pick<Storage, 'getItem' | 'setItem'>;
  /** The session has ended and another user's has begun, so whatever the app has cached is not theirs. */
  onUserChange?: () => void;
}

const KEY = 'rankwire.session';
const SPENT_MARK_MS = 30_000;
const FIELDS = '{ user { id } accessToken refreshToken }';
const SIGN_IN = `mutation { credentials: signInAsGuest(device: "web") ${FIELDS} }`;
const REFRESH = `mutation ($token: String!) { credentials: refreshSession(refreshToken: $token) ${FIELDS} }`;

/**
 * A guest's tokens. They are renewed when the server refuses them rather than by the clock, which also covers
 * a device whose clock is wrong and a session that was ended elsewhere.
 */
export class Session {
  private renewal?: Promise<string>;
  private userId?: string;

  constructor(private readonly options: SessionOptions) {}

  /** The access token, after signing in if need be. */
  async token(): Promise<string> {
    const stored = this.load();
    return this.renewal ?? (stored ? this.use(stored) : this.renew());
  }

  /** Replaces a token that was refused. A refresh token works once, so all callers share one renewal. */
  renew(refused?: string): Promise<string> {
    this.renewal ??= inOneTab(async () => {
      let stored = this.load();
      while (stored && (await isMarkedSpent(stored))) {
        await sleep(50);
        stored = this.load();
      }
      if (stored && stored.accessToken !== refused) return this.use(stored);
      const fresh = (stored && (await this.refresh(stored))) ?? credentialsIn(await this.post(SIGN_IN));
      this.options.storage.setItem(KEY, JSON.stringify(fresh));
      if (stored) await markSpent(stored);
      return this.use(fresh);
    }).finally(() => (this.renewal = undefined));
    return this.renewal;
  }

  /** `fetch` with the token. A request refused with 401 has not run, so it is safe to send again. */
  readonly fetch: typeof fetch = async (input, init) => {
    const send = (token: string) => {
      const headers = new Headers(init?.headers);
      headers.set('authorization', `Bearer ${token}`);
      return fetch(input, { ...init, headers });
    };
    const token = await this.token();
    const response = await send(token);
    return response.status === 401 ? send(await this.renew(token)) : response;
  };

  /** Undefined if the session is over. Any other failure, such as an outage, throws and keeps it. */
  private async refresh({ refreshToken }: Credentials): Promise<Credentials | undefined> {
    const reply = await this.post(REFRESH, { token: refreshToken });
    return reply.errors?.[0]?.extensions?.code === 'UNAUTHENTICATED' ? undefined : credentialsIn(reply);
  }

  /** Sends no access token: an expired one would get the request refused. */
  private async post(query: string, variables?: object): Promise<Reply> {
    const response = await fetch(this.options.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(15_000),
    });
    return (await response.json()) as Reply;
  }

  private load(): Credentials | undefined {
    const text = this.options.storage.getItem(KEY);
    return text ? (JSON.parse(text) as Credentials) : undefined;
  }

  private use({ user, accessToken }: Credentials): string {
    const previous = this.userId;
    this.userId = user.id;
    if (previous !== undefined && previous !== user.id) this.options.onUserChange?.();
    return accessToken;
  }
}

function credentialsIn({ data, errors }: Reply): Credentials {
  if (!data) throw new Error(errors?.[0]?.message);
  return data.credentials;
}

/** Tabs share the stored tokens, so they take turns. Browsers have locks on https and localhost only. */
async function inOneTab<T>(work: () => Promise<T>): Promise<T> {
  const locks = globalThis.navigator?.locks;
  return locks ? locks.request(KEY, work) : work();
}

/**
 * The next tab can get its turn before it sees the new tokens in storage, and using the old refresh token again
 * would end the session. Every tab sees a lock at once, so one named after that token tells it to wait.
 */
async function markSpent({ refreshToken }: Credentials): Promise<void> {
  const locks = globalThis.navigator?.locks;
  if (!locks) return;
  await new Promise<void>((resolve, reject) => {
    locks.request(`${KEY}:${refreshToken}`, () => (resolve(), sleep(SPENT_MARK_MS))).catch(reject);
  });
}

async function isMarkedSpent({ refreshToken }: Credentials): Promise<boolean> {
  const { held = [] } = (await globalThis.navigator?.locks?.query()) ?? {};
  return held.some(({ name }) => name === `${KEY}:${refreshToken}`);
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
