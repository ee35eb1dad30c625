import { hash } from 'node:crypto';
import { createDecoder, createSigner, createVerifier } from 'fast-jwt';
import { LRUCache } from 'lru-cache';
import type { MaybePromise } from './async';
import { SECOND, type Clock } from './clock';
import { AppError } from './errors';
import { IdentityProvider, isAsymmetric, type ProviderSettings, type Verifier } from './identity-provider';
import type { Log } from './log';
import { withAnyKey, type Secrets } from './secrets';

const CACHE_BYTES = 48 * 2 ** 20;
/** An issuer's clock may run a little ahead of ours. */
const NOT_BEFORE_LEEWAY_MS = 5 * SECOND;
/** Wider, since every token has an `iat` and is used at once. */
const ISSUED_AT_LEEWAY_MS = 60 * SECOND;
const MAX_JTI_LENGTH = 128;

/** What a verified access token says. Times are in milliseconds. */
export interface Claims {
  userId: string;
  expiresAt: number;
  issuedAt?: number;
  /** What a sign-out revokes: our session's id, else the token's `jti`, else a digest of the token. */
  sessionId: string;
}

export interface TokenSettings {
  jwtSecrets: Secrets;
  jwks?: ProviderSettings;
}

interface Verified {
  claims: Claims;
  /** The provider's key that signed it, unless JWT_SECRET did. */
  key?: { id: unknown; verifier: Verifier };
}

/** Signs and verifies access tokens. `Admission` then checks for bans, deletions and sign-outs. */
export class Tokens {
  private readonly signer: (payload: Record<string, unknown>) => string;
  private readonly verifier: Verifier;
  private readonly decode: (token: string) => { header: Record<string, unknown> } = createDecoder({
    complete: true,
  });
  private readonly provider?: IdentityProvider;
  private readonly verified = new LRUCache<string, Verified>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (_, token) => 300 + token.length,
  });

  constructor(
    { jwtSecrets, jwks }: TokenSettings,
    private readonly clock: Clock,
    log: Log,
  ) {
    this.signer = createSigner({ key: jwtSecrets[0], algorithm: 'HS256' });
    // Times are checked below, against our own clock.
    const verifiers: Verifier[] = jwtSecrets.map((key) =>
      createVerifier({ key, algorithms: ['HS256'], ignoreExpiration: true, ignoreNotBefore: true }),
    );
    this.verifier = (token) => withAnyKey(verifiers, (verify) => verify(token));
    this.provider = jwks && new IdentityProvider(jwks, clock, log);
  }

  sign(userId: string, ttlMs: number, session?: { id: string; issuedAt: number }): string {
    const now = this.clock.now();
    return this.signer({
      sub: userId,
      iat: now / SECOND,
      exp: Math.ceil((now + ttlMs) / SECOND),
      rw_sid: session?.id,
      // `iat` is in whole seconds, too coarse to tell a sign-in from the sign-out just before it.
      rw_iat: session?.issuedAt ?? now,
    });
  }

  /** Throws UNAUTHENTICATED, naming the cause, or UNAVAILABLE while the identity provider cannot be asked. */
  verify(token: string): MaybePromise<Claims> {
    const known = this.verified.peek(token);
    if (known && (!known.key || this.provider!.isCurrent(known.key.id, known.key.verifier))) {
      return this.unexpired(known.claims);
    }
    if (this.provider) {
      const { alg, kid } = orInvalid(this.decode, token).header;
      if (isAsymmetric(alg)) return this.verifyOutside(this.provider, token, kid);
    }
    return this.accept(token);
  }

  private async verifyOutside(provider: IdentityProvider, token: string, id: unknown): Promise<Claims> {
    const verifier = await provider.verifierFor(id);
    if (!verifier) throw badToken("The token's key is not among the identity provider's.");
    return this.accept(token, { id, verifier });
  }

  private accept(token: string, key?: Verified['key']): Claims {
    const payload = orInvalid(key?.verifier ?? this.verifier, token);
    const isAhead = (claim: string, leewayMs: number): boolean =>
      (readTime(payload, claim, SECOND) ?? 0) > this.clock.now() + leewayMs;
    if (isAhead('nbf', NOT_BEFORE_LEEWAY_MS)) throw badToken('The token is not valid yet.');
    // It would outlive a sign-out from everywhere, and a deletion. Our own are timed by `rw_iat`.
    if (payload.rw_iat === undefined && isAhead('iat', ISSUED_AT_LEEWAY_MS))
      throw badToken("The token's iat is in the future; it must be in seconds, from a clock that is right.");
    const claims = this.unexpired(toClaims(payload, token));
    // A copy, since a slice of a header would keep the whole header in memory.
    this.verified.set(Buffer.from(token, 'latin1').toString('latin1'), { claims, key });
    return claims;
  }

  private unexpired(claims: Claims): Claims {
    if (claims.expiresAt <= this.clock.now()) throw badToken('The token has expired.');
    return claims;
  }
}

function toClaims(payload: Record<string, unknown>, token: string): Claims {
  const expiresAt = readTime(payload, 'exp', SECOND);
  if (typeof payload.sub !== 'string' || expiresAt === undefined) {
    throw badToken('The token needs the claims sub (a string) and exp.');
  }
  const id = payload.rw_sid ?? payload.jti;
  return {
    userId: payload.sub,
    expiresAt,
    issuedAt: readTime(payload, 'rw_iat', 1) ?? readTime(payload, 'iat', SECOND),
    sessionId:
      typeof id === 'string' && id.length <= MAX_JTI_LENGTH
        ? id
        : // Without the signature, which has more than one valid spelling.
          hash('sha256', token.slice(0, token.lastIndexOf('.')), 'base64url'),
  };
}

/** In whole milliseconds, within what a BIGINT column holds exactly. */
function readTime(payload: Record<string, unknown>, claim: string, unitMs: number): number | undefined {
  const time = payload[claim];
  if (time === undefined) return undefined;
  if (typeof time !== 'number') throw badToken(`The token's ${claim} must be a number.`);
  return Math.min(Math.max(Math.round(time * unitMs), 0), 2 ** 52);
}

function orInvalid<T>(read: (token: string) => T, token: string): T {
  try {
    return read(token);
  } catch (error) {
    throw badToken(`The token is invalid: ${(error as Error).message}`);
  }
}

function badToken(message: string): AppError {
  return new AppError('UNAUTHENTICATED', message);
}
