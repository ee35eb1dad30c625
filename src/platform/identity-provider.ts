import { createPublicKey, type JsonWebKey } from 'node:crypto';
import { createVerifier, type Algorithm } from 'fast-jwt';
import { z } from 'zod';
import { HOUR, MINUTE, SECOND, type Clock } from './clock';
import { unavailable } from './errors';
import type { Log } from './log';

/** A withdrawn key ends within 10 minutes, also on sockets, which ask every 15 s. */
const REFRESH_AFTER_MS = 9.5 * MINUTE;
/** How long the last keys serve while the provider is down. */
const TRUST_FOR_MS = 6 * HOUR;
/** Anyone can make up a key id, so those cause one fetch in this time at most. */
const SEARCH_PAUSE_MS = 5 * SECOND;
const RETRY_PAUSE_MS = SECOND;
const TIMEOUT_MS = 3 * SECOND;
const MIN_RSA_BITS = 2048;

/** The key decides the algorithm, never the token. By curve or, for RSA, by key type. */
const ALGORITHMS = new Map<unknown, Algorithm[]>([
  ['RSA', ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512']],
  ['P-256', ['ES256']],
  ['P-384', ['ES384']],
  ['P-521', ['ES512']],
  ['Ed25519', ['EdDSA']],
]);
const KEY_SET = z.object({ keys: z.array(z.looseObject({})) });

export interface ProviderSettings {
  url: string;
  issuers: string[];
  audiences: string[];
}

/** Checks a token's signature, issuer and audience, but not its times. Returns the payload or throws. */
export type Verifier = (token: string) => Record<string, unknown>;

export function isAsymmetric(algorithm: unknown): boolean {
  return [...ALGORITHMS.values()].some((names) => names.includes(algorithm as Algorithm));
}

/** The signing keys of an outside identity provider, kept up to date from its JWKS. */
export class IdentityProvider {
  private verifiers = new Map<unknown, Verifier>();
  private fetching?: Promise<void>;
  private fetchedAt = -Infinity;
  private searchedAt = -Infinity;
  /** Set while the last fetch has failed. */
  private failedAt?: number;

  constructor(
    private readonly settings: ProviderSettings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Undefined if the provider has no such key. Throws UNAVAILABLE if it cannot be asked. */
  async verifierFor(keyId: unknown): Promise<Verifier | undefined> {
    if (this.since(this.fetchedAt) >= REFRESH_AFTER_MS || this.failedAt !== undefined) {
      const fetching = this.refresh();
      // During an outage, those whose key is known do not wait for each new attempt.
      if (this.failedAt === undefined || !this.trusted(keyId)) await fetching;
    } else if (!this.trusted(keyId)) {
      await this.search();
    }
    const verifier = this.trusted(keyId);
    if (verifier || this.failedAt === undefined) return verifier;
    throw unavailable("The identity provider's keys cannot be fetched; try again shortly.");
  }

  /** Whether this is still the key's verifier, so that a token which it accepted needs no second check. */
  isCurrent(keyId: unknown, verifier: Verifier): boolean {
    return this.since(this.fetchedAt) < REFRESH_AFTER_MS && this.verifiers.get(keyId) === verifier;
  }

  private trusted(keyId: unknown): Verifier | undefined {
    return this.since(this.fetchedAt) < TRUST_FOR_MS ? this.verifiers.get(keyId) : undefined;
  }

  private search(): Promise<void> | undefined {
    if (this.since(this.searchedAt) < SEARCH_PAUSE_MS) return this.fetching;
    this.searchedAt = this.clock.now();
    return this.refresh();
  }

  /** Never rejects. */
  private refresh(): Promise<void> | undefined {
    if (this.since(this.failedAt ?? -Infinity) < RETRY_PAUSE_MS) return this.fetching;
    return (this.fetching ??= this.fetchKeys()
      .catch((err: unknown) => {
        if (this.failedAt === undefined) this.log.warn({ err }, 'JWKS_URL cannot be fetched');
        this.failedAt = this.clock.now();
      })
      .finally(() => (this.fetching = undefined)));
  }

  private async fetchKeys(): Promise<void> {
    const response = await fetch(this.settings.url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    const body = await response.text();
    if (!response.ok) throw new Error(`The provider answered ${response.status}.`);
    const usable = KEY_SET.parse(JSON.parse(body)).keys.flatMap((key): [unknown, Verifier][] => {
      const verifier = this.toVerifier(key);
      return verifier ? [[key.kid, verifier]] : [];
    });
    this.verifiers = new Map(usable);
    // A token need not name the only key there is.
    if (usable.length === 1) this.verifiers.set(undefined, usable[0]![1]);
    this.fetchedAt = this.clock.now();
    this.failedAt = undefined;
  }

  /** A set may also hold keys for encryption or of kinds we do not know, which RFC 7517 says to skip. */
  private toVerifier(jwk: JsonWebKey): Verifier | undefined {
    const algorithms = ALGORITHMS.get(jwk.crv ?? jwk.kty)?.filter((name) => name === (jwk.alg ?? name));
    if (!algorithms?.length || (jwk.use ?? 'sig') !== 'sig') return undefined;
    try {
      const key = createPublicKey({ key: jwk, format: 'jwk' });
      if ((key.asymmetricKeyDetails?.modulusLength ?? MIN_RSA_BITS) < MIN_RSA_BITS) return undefined;
      const verify: Verifier = createVerifier({
        key: key.export({ type: 'spki', format: 'pem' }),
        algorithms,
        allowedIss: this.settings.issuers,
        // Without this, a token that names no issuer would pass.
        requiredClaims: ['iss'],
        ignoreExpiration: true,
        ignoreNotBefore: true,
      });
      return (token) => checkAudience(verify(token), this.settings.audiences);
    } catch {
      return undefined;
    }
  }

  /** A clock that was set back counts as time passed. */
  private since(time: number): number {
    return Math.abs(this.clock.now() - time);
  }
}

/** Cognito's and Clerk's tokens name only the client that asked. Where there is an `aud`, it alone decides. */
function checkAudience(payload: Record<string, unknown>, audiences: unknown[]): Record<string, unknown> {
  const named = payload.aud === undefined ? [payload.client_id, payload.azp] : [payload.aud].flat();
  if (named.some((name) => audiences.includes(name))) return payload;
  throw new Error('Its aud, or without one its client_id or azp, is not in JWT_AUDIENCE.');
}
