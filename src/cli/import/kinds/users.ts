import { checkProfileEdit, type ProfileEdit } from '../../../people/profile';
import type { Users } from '../../../people/users';
import type { Cells } from '../cells/cells';
import type { Field, Fields } from '../fields';
import type { Importer } from '../importer';
import { readMetadata, withStoredMetadata, type MetadataEdit } from './metadata';

type UserItem = ProfileEdit & MetadataEdit;

export const USER_ID_NAMES = [
  ['userid', 'playerid', 'memberid', 'uid'],
  ['user', 'player', 'member', 'scorer', 'athlete'],
  ['username', 'login'],
];

/** An `id` may number the rows, and a `name` may be shared, so neither is trusted beside a column that may be the id. */
export const VAGUE_ID = {
  names: ['id', 'name', 'playername'],
  rivals:
    /\b(id|uu?id)$|^(user|player|member|scorer|athlete|customer|client|account|employee|student|runner|driver|person|owner|author|bib|login|e ?mail) ?(id|name|no|nr|number|code|address)?$/,
};

/** An item's `name` is shown beside its id, but a user's may be what tells them apart. */
export const VAGUE_USER_ID = { ...VAGUE_ID, rivals: new RegExp(`^name$|${VAGUE_ID.rivals.source}`) };

export const NICKNAME: Field = {
  names: [['nick', 'displayname', 'usernickname'], ['username']],
  privateNames: ['name', 'playername', 'fullname', 'scorer', 'athlete'],
  shares: true,
};

export const IMAGE_NAMES = [['avatar', 'picture', 'photo', 'image', 'imageurl', 'photourl', 'pictureurl']];

export const SEGMENT_FIELDS: Fields = { segments: {}, segment: {} };

/** `segments` is a list, and `segment` one name, which may hold a comma. */
export function readSegments(cells: Cells): string[] | undefined {
  const [list, one] = [cells.list('segments'), cells.line('segment')];
  return one === undefined ? list : [...(list ?? []), one];
}

export function userImporter(users: Users): Importer<UserItem> {
  return {
    fields: {
      id: {
        names: USER_ID_NAMES,
        vague: { names: ['id'], rivals: /^(user|player|member) ?id$/ },
        required: true,
      },
      nickname: NICKNAME,
      avatarUrl: { names: IMAGE_NAMES },
      ...SEGMENT_FIELDS,
      private: {},
      unlisted: {},
      profileLocked: {},
      publicMetadata: {},
      metadata: {},
    },
    read(cells) {
      const id = cells.requiredId('id');
      const { metadata, metadataKeys } = readMetadata(cells);
      const edit = checkProfileEdit('', {
        nickname: cells.orNull('nickname', cells.line('nickname')),
        avatarUrl: cells.orNull('avatarUrl', cells.text('avatarUrl')),
        segments: cells.orNull('segments', readSegments(cells)),
        private: cells.flag('private'),
        unlisted: cells.flag('unlisted'),
        profileLocked: cells.flag('profileLocked'),
        publicMetadata: cells.orNull('publicMetadata', cells.object('publicMetadata')),
        metadata,
      });
      return { id, ...edit, metadataKeys };
    },
    identify: ({ id }) => `the user ${JSON.stringify(id)}`,
    ...withStoredMetadata<UserItem>(
      (id) => users.find(id),
      (items) => users.upsert(items),
    ),
  };
}
