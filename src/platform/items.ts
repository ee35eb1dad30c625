import { checkCount, checkId, MAX_BATCH } from './checks';
import { AppError, orAppError } from './errors';

/** Checks a batch. An error names the first item at fault by its index and its id, as well as the field. */
export function checkItems<Item extends { id: string }, Checked>(
  kind: string,
  items: readonly Item[],
  check: (item: Item) => Checked,
): Checked[] {
  checkCount(`${kind}s`, items, MAX_BATCH);
  return items.map((item, index) => {
    const path = `${kind}s[${index}]`;
    checkId(`${path}.id`, item.id);
    const checked = orAppError(() => check(item));
    if (!(checked instanceof AppError)) return checked;
    throw new AppError(checked.code, `${path}.${checked.message} (${kind} ${JSON.stringify(item.id)})`);
  });
}
