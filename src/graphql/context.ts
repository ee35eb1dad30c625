import type { MaybePromise } from '../platform/async';
import { AppError } from '../platform/errors';
import { userSubject } from '../platform/rate-limits/user-limits';
import type { Claims } from '../platform/tokens';

export type Caller =
  { kind: 'anonymous' | 'backend'; address: string } | { kind: 'user'; address: string; claims: Claims };

export type CallerKind = Caller['kind'];

/** Tells one caller from another: a user by id, anyone else by address. */
export function subjectOf(caller: Caller): string {
  return caller.kind === 'user' ? userSubject(caller.claims.userId) : `${caller.kind}:${caller.address}`;
}

/** Whether something that a result was made from still reads the same. */
export type Dependency = () => MaybePromise<boolean>;

/**
 * What resolvers know of one execution. It notes when they look at who the caller is, so the server can
 * tell a result that all callers of one kind may share from one that is personal.
 */
export class Context {
  readonly kind: CallerKind;
  isPersonal = false;
  /** Set if each root field of a query has to wait for this before it starts. */
  awaitTurn?: () => Promise<void> | undefined;

  constructor(
    private readonly identity: Caller,
    /** Given when the result may be cached; `@Repeatable` resolvers add to it. */
    readonly dependencies?: Dependency[],
  ) {
    this.kind = identity.kind;
  }

  get caller(): Caller {
    this.isPersonal = true;
    return this.identity;
  }

  /** Whose pace a large read draws on, which has no bearing on its result. The backend has none. */
  get payer(): string | undefined {
    return this.kind === 'backend' ? undefined : subjectOf(this.identity);
  }

  /** Undefined unless the caller is a user. */
  get userId(): string | undefined {
    if (this.identity.kind !== 'user') return undefined;
    this.isPersonal = true;
    return this.identity.claims.userId;
  }

  /** For a field that is about the caller. */
  requireUserId(): string {
    const { userId } = this;
    if (userId !== undefined) return userId;
    throw this.kind === 'anonymous'
      ? new AppError('UNAUTHENTICATED', "This needs a user's token.")
      : new AppError(
          'FORBIDDEN',
          "This is about the caller, so it needs a user's token rather than the API key.",
        );
  }
}
