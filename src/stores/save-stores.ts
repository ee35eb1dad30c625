import { notFound, type AppError } from '../platform/errors';
import { StoredArea } from './delivery-area';
import { isSameStore, type StoreData, type StoreRecord } from './store';
import { selectStores, writeStores } from './store-rows';
import { changeBetween, type StoreTransaction } from './store-stream';

export type StoreEdit = { id: string } & ({ paused: boolean } | { isDeleted: true });

/** The stream operation that creates and replaces stores. Of two with one id, the later wins. */
export function saveStores(transaction: StoreTransaction, lists: StoreData[][]): Promise<StoreRecord[][]> {
  return rewrite(transaction, lists.flat(), (stores) =>
    lists.map((list) => {
      for (const data of list) {
        const number = stores.get(data.id)?.number ?? transaction.nextNumber();
        const deliveryArea = data.deliveryArea && new StoredArea(JSON.stringify(data.deliveryArea));
        stores.set(data.id, { number, ...data, deliveryArea });
      }
      return list.map(({ id }) => stores.get(id)!);
    }),
  );
}

/** The stream operation that pauses, resumes and deletes stores. */
export function editStores(
  transaction: StoreTransaction,
  edits: StoreEdit[],
): Promise<(StoreRecord | AppError)[]> {
  return rewrite(transaction, edits, (stores) =>
    edits.map((edit) => {
      const store = stores.get(edit.id);
      if (!store) return notFound('store', edit.id);
      if ('paused' in edit) stores.set(edit.id, { ...store, paused: edit.paused });
      else stores.delete(edit.id);
      return stores.get(edit.id) ?? store;
    }),
  );
}

/** Lets `change` alter a map of the stores named, then writes and announces only what differs. */
async function rewrite<Result>(
  { sql, emit }: StoreTransaction,
  named: { id: string }[],
  change: (stores: Map<string, StoreRecord>) => Result,
): Promise<Result> {
  const ids = [...new Set(named.map(({ id }) => id))];
  const stored = await selectStores(sql, ids);
  const stores = new Map(stored);
  const result = change(stores);

  const written: StoreRecord[] = [];
  const deleted: number[] = [];
  for (const id of ids) {
    const before = stored.get(id);
    const after = stores.get(id);
    if (before && after ? isSameStore(before, after) : before === after) continue;
    if (after) written.push(after);
    else deleted.push(before!.number);
    emit(changeBetween(id, before, after));
  }
  await writeStores(sql, written);
  if (deleted.length > 0) {
    await sql.execute('DELETE FROM stores WHERE number IN (?)', [deleted]);
    // Their likes may be millions, so those are removed later.
    await sql.execute('INSERT INTO deleted_stores (store) VALUES ?', [deleted.map((number) => [number])]);
  }
  return result;
}
