import { getHeapStatistics } from 'node:v8';
import { omit } from 'es-toolkit';
import type { AuditEntry } from '../access/audit/audit';
import type { Dependency } from '../access/context';
import type { Actions } from '../limits/actions';
import { andThen, type MaybePromise } from '../platform/async';
import { checkCount, checkId, MAX_BATCH } from '../platform/checks';
import { AppError, notFound } from '../platform/errors';
import type { Platform } from '../platform/platform';
import { Cache } from '../streams/cache';
import { KnownIds } from '../streams/known-ids';
import type { Operation } from '../streams/transaction';
import type { EditJobs } from './edit-jobs';
import { isLink, type PeopleChange, type PeopleStream } from './people-stream';
import {
  blankProfile,
  checkProfileEdit,
  selectProfile,
  selectProfiles,
  type Profile,
  type ProfileEdit,
} from './profile';
import { saveUsers, type SavedUser, type UserSave } from './save-users';

/** The cache's share of the heap's limit. Of 4 GiB, that is room for over a million ordinary profiles. */
const CACHE_SHARE = 1 / 8;

/** Reads and writes profiles. */
export class Users {
  private readonly cache: Cache<PeopleChange, Profile>;
  private readonly knownIds: KnownIds<PeopleChange>;

  constructor(
    private readonly stream: PeopleStream,
    private readonly platform: Platform,
    private readonly editJobs: EditJobs,
    private readonly actions: Actions,
  ) {
    this.knownIds = new KnownIds(stream, platform, 'users');
    this.cache = new Cache(stream, {
      load: (ids) => selectProfiles(platform.database, ids),
      idOf: (change) => (isLink(change) ? undefined : change.profile),
      maxBytes: Math.floor(getHeapStatistics().heap_size_limit * CACHE_SHARE),
      bytesOf,
    });
  }

  /** As stored, so perhaps half erased. */
  stored(id: string): MaybePromise<Profile | null> {
    return this.cache.get(id);
  }

  find(id: string): MaybePromise<Profile | null> {
    return andThen(this.cache.get(id), (profile) => (profile?.erasing ? null : profile));
  }

  /** For an id that a caller may have made up. */
  lookUp(id: string): MaybePromise<Profile | null> {
    checkId('id', id);
    if (this.cache.has(id)) return this.find(id);
    return this.knownIds.mayExist(id).then((mayExist) => (mayExist ? this.find(id) : null));
  }

  require(id: string): MaybePromise<Profile> {
    return andThen(this.find(id), (profile) => {
      if (!profile) throw notFound('user', id);
      return profile;
    });
  }

  /** For a user named by a row that was read a moment ago. One erased since then is shown blank. */
  shown(id: string): MaybePromise<Profile> {
    const profile = this.cache.get(id);
    if (profile instanceof Promise) return profile.then((loaded) => orBlank(id, loaded));
    return orBlank(id, profile);
  }

  dependency(profile: Profile): Dependency {
    return this.cache.dependency(profile.id, profile);
  }

  async upsert(users: (ProfileEdit & { id: string })[], audit?: AuditEntry): Promise<Profile[]> {
    checkCount('users', users, MAX_BATCH);
    return this.save(
      users.map((user, index) => {
        checkId(`users[${index}].id`, user.id);
        return { id: user.id, edit: checkProfileEdit(`users[${index}].`, user) };
      }),
      audit,
    );
  }

  async update(id: string, input: ProfileEdit): Promise<Profile> {
    let edit = checkProfileEdit('input.', input);
    if (edit.unlisted === false) {
      if ((await selectProfile(this.platform.database, id))?.unlisted) await this.actions.countRelisting(id);
      // A form may send back the value that it was shown. That is free, so it must not undo a concurrent edit.
      else edit = omit(edit, ['unlisted']);
    }
    const [profile] = await this.save([{ id, edit, isOwn: true }]);
    return profile!;
  }

  /** Takes checked input. */
  async save(users: UserSave[], audit?: AuditEntry): Promise<Profile[]> {
    if (users.length === 0) return [];
    const saved = await this.stream.write(this.saveWithJobs, users, users.length, audit);
    await this.editJobs.finish(saved);
    return saved.map(({ profile }) => profile);
  }

  private readonly saveWithJobs: Operation<PeopleChange, UserSave[], SavedUser[]> = async (
    transaction,
    lists,
  ) => {
    const results = await saveUsers(transaction, lists);
    const saved = results.flatMap((result) => (result instanceof AppError ? [] : result));
    await this.editJobs.enqueue(transaction.sql, saved);
    return results;
  };
}

function orBlank(id: string, profile: Profile | null): Profile {
  return profile && !profile.erasing ? profile : blankProfile(id, 0);
}

function bytesOf({ id, nickname, avatarUrl, metadata, publicMetadata, segments, revoked }: Profile): number {
  const parts = [metadata, publicMetadata, segments, revoked];
  const json = parts.some(Boolean) ? JSON.stringify(parts).length : 0;
  return 290 + id.length + 2 * nickname.length + (avatarUrl?.length ?? 0) + 4 * json;
}
