import { createHmac, hkdfSync, randomInt } from 'node:crypto';
import { MINUTE } from '../platform/clock';
import { AppError } from '../platform/errors';
import type { Platform } from '../platform/platform';
import type { Sql } from '../platform/sql';
import type { Address } from './address';

export const CODE_TTL_MS = 5 * MINUTE;
const DIGITS = 6;
const MAX_WRONG_TRIES = 5;

/** The one live code of each address. It is in MySQL, so that no rollback of Redis revives a spent or burnt one. */
export class CodeStore {
  private readonly key: Buffer;

  constructor(
    private readonly platform: Platform,
    secret: string,
  ) {
    this.key = Buffer.from(hkdfSync('sha256', secret, '', 'rankwire sign-in code', 32));
  }

  /** Only a code that `send` has taken replaces the address's last, or can be guessed at. */
  async create(address: Address, send: (code: string) => Promise<void>): Promise<void> {
    const { database } = this.platform;
    const code = String(randomInt(10 ** DIGITS)).padStart(DIGITS, '0');
    // While MySQL is down, nobody is sent a code that cannot work.
    await database.query('SELECT 1');
    await send(code);
    await database.execute(
      `INSERT INTO sign_in_codes (address_hash, code_hash, wrong_tries, expires_at) VALUES (?, ?, 0, ?)
       ON DUPLICATE KEY UPDATE code_hash = VALUES(code_hash), wrong_tries = 0, expires_at = VALUES(expires_at)`,
      [address.hash, this.hash(address, code), this.platform.clock.now() + CODE_TTL_MS],
    );
  }

  /** Throws unless the code is right. Tries take turns on the row, so that sending many at once gains none. */
  async check(address: Address, code: string): Promise<void> {
    const isRight = await this.platform.database.transaction(async (sql) => {
      const [live] = await sql.query<{ matches: number }>(
        `SELECT code_hash = ? AS matches FROM sign_in_codes
         WHERE address_hash = ? AND wrong_tries < ? AND expires_at > ? FOR UPDATE`,
        [this.hash(address, code), address.hash, MAX_WRONG_TRIES, this.platform.clock.now()],
      );
      if (live && !live.matches) {
        await sql.execute('UPDATE sign_in_codes SET wrong_tries = wrong_tries + 1 WHERE address_hash = ?', [
          address.hash,
        ]);
      }
      return live?.matches;
    });
    if (!isRight) throw badCode();
  }

  /** Uses up a checked code, in the transaction that acts on it. Throws if another got there first. */
  async spend(sql: Sql, address: Address, code: string): Promise<void> {
    const isFirst = await sql.execute('DELETE FROM sign_in_codes WHERE address_hash = ? AND code_hash = ?', [
      address.hash,
      this.hash(address, code),
    ]);
    if (!isFirst) throw badCode();
  }

  /** Keyed, since a plain hash of six digits hides nothing. */
  private hash(address: Address, code: string): string {
    return createHmac('sha256', this.key).update(address.hash).update(code).digest('base64url');
  }
}

/** One message for every cause, so that it does not tell whether someone has asked for a code. */
function badCode(): AppError {
  return new AppError('UNAUTHENTICATED', 'The code is wrong, used or expired; five wrong tries end a code.');
}
