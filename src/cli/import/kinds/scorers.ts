// What an import of scores does about those who made them, for each kind of entrant.
import type { Services } from '../../../app/services';
import { checkCatalogEdit, type EntrantCatalog } from '../../../entrants/catalog';
import { checkProfileEdit } from '../../../people/profile';
import type { Users } from '../../../people/users';
import { allOf } from '../../../platform/async';
import { badInput, type AppError } from '../../../platform/errors';
import type { Board } from '../../../rankings/model/board';
import { quoted } from '../files/rows';
import type { Cells } from '../cells/cells';
import type { Field, Fields } from '../fields';
import { ITEM_ID_NAMES, NAME_NAMES } from './entrants';
import { NICKNAME, USER_ID_NAMES, VAGUE_ID, VAGUE_USER_ID } from './users';

const [SURE_NAMES, ...OTHER_NAMES] = USER_ID_NAMES;
// New names go last: a file that gave other ids than in an earlier version would count again.
const USER_NAMES = [
  SURE_NAMES!,
  ['id'],
  ...OTHER_NAMES,
  ['name', 'playername', 'nickname'],
  ['customerid', 'accountid', 'customer', 'bib', 'runner'],
];

/** A user has the first two, and an item or a store the others. */
export interface Scorer {
  userId?: string;
  nickname?: string | null;
  entrantId?: string;
  name?: string | null;
}

export function idOf({ userId, entrantId }: Scorer): string {
  return (userId ?? entrantId)!;
}

interface Scorers {
  idField: 'userId' | 'entrantId';
  idColumn: Field;
  fields?: Fields;
  readName?(cells: Cells, id: string): Scorer;
  findUnknown?(scorers: Scorer[]): Promise<(AppError | undefined)[]>;
  /** Creates the new ones. A name in the file is set only for one who has none, since the file may be old. */
  add?: (scorers: Scorer[]) => Promise<void>;
}

export function scorersOf({ people, rankings, stores }: Services, { ranks }: Board): Scorers {
  switch (ranks) {
    case 'USER':
      return {
        idField: 'userId',
        idColumn: { names: USER_NAMES, vague: VAGUE_USER_ID, required: true },
        fields: { nickname: NICKNAME },
        readName: (cells) => checkProfileEdit('', { nickname: cells.line('nickname') }),
        add: (scorers) => addUsers(people.users, firstNames(scorers)),
      };
    case 'ITEM':
      return {
        idField: 'entrantId',
        idColumn: { names: [...ITEM_ID_NAMES, ['id'], ['name', 'title']], vague: VAGUE_ID, required: true },
        fields: { name: { names: NAME_NAMES, shares: true } },
        readName: (cells, id) => ({ name: checkCatalogEdit({ id, name: cells.line('name') }).name }),
        add: (scorers) => addItems(rankings.items, firstNames(scorers)),
      };
    case 'STORE':
      return {
        idField: 'entrantId',
        idColumn: {
          names: [['storeid', 'shopid'], ['store', 'shop'], ['id']],
          vague: VAGUE_ID,
          required: true,
        },
        async findUnknown(scorers) {
          const ids = scorers.map(idOf);
          const found = await allOf(ids.map((id) => stores.catalog.cached(id)));
          return ids.map((id, index) =>
            found[index]
              ? undefined
              : badInput('entrantId', `there is no store ${quoted(id)}. Import the stores first.`),
          );
        },
      };
  }
}

function firstNames(scorers: Scorer[]): [id: string, name: string | undefined][] {
  const names = new Map<string, string | undefined>();
  for (const scorer of scorers) {
    const id = idOf(scorer);
    names.set(id, names.get(id) ?? scorer.nickname ?? scorer.name ?? undefined);
  }
  return [...names];
}

async function addUsers(users: Users, named: ReturnType<typeof firstNames>): Promise<void> {
  const profiles = await allOf(named.map(([id]) => users.stored(id)));
  await users.save(
    named.flatMap(([id, nickname], index) => {
      const profile = profiles[index];
      if (profile && (nickname === undefined || profile.hasNickname || profile.erasing)) return [];
      return [nickname === undefined ? { id } : { id, edit: { nickname } }];
    }),
  );
}

async function addItems(items: EntrantCatalog, named: ReturnType<typeof firstNames>): Promise<void> {
  const stored = await allOf(named.map(([id]) => items.find(id)));
  await items.upsert(
    named.flatMap(([id, name], index) => {
      const item = stored[index];
      return item && (name === undefined || item.hasName) ? [] : { id, name };
    }),
  );
}
