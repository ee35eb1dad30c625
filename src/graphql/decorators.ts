import { Extensions, Subscription } from 'type-graphql';
import { AppError } from '../platform/errors';
import type { CallerKind } from './context';

/** `user` lets the backend in too; a field about the caller then calls `context.requireUserId()`. */
export type AccessLevel = 'user' | 'backend';

export interface FieldTraits {
  access?: AccessLevel;
  repeatable?: boolean;
  givesSecret?: boolean;
}

/** Who may use a resolver. The level also opens the field's description. */
export function Access(access: AccessLevel): MethodDecorator {
  return Extensions({ access } satisfies FieldTraits);
}

export function checkAccess(access: AccessLevel, kind: CallerKind, what: string): void {
  if (kind === 'backend' || kind === access) return;
  const needed = access === 'user' ? "a user's token or the API key" : 'the API key';
  throw new AppError(kind === 'anonymous' ? 'UNAUTHENTICATED' : 'FORBIDDEN', `${what} needs ${needed}.`);
}

/**
 * Promises that a resolver's result follows from its parent, its arguments, the context, and what it adds
 * to `context.dependencies`. Only responses made wholly of such resolvers and plain fields are cached.
 */
export function Repeatable(): MethodDecorator {
  return Extensions({ repeatable: true } satisfies FieldTraits);
}

/**
 * Marks a mutation whose answer cannot be asked for again. An error in any field below it would blank the
 * answer, so the fields that check their caller and arguments may not be selected there.
 */
export function GivesSecret(): MethodDecorator {
  return Extensions({ givesSecret: true } satisfies FieldTraits);
}

/** A subscription field. Its method is called once, on subscribing, and returns a LiveQuery of the type. */
export function Live(
  type: Parameters<typeof Subscription>[0],
  options: { description: string; nullable?: boolean },
): MethodDecorator {
  // type-graphql insists on a source of events here; buildSchema replaces it with the method.
  return Subscription(type, { ...options, topics: 'unused' });
}
