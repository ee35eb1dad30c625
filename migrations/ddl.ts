/** 128 characters of UTF-8. Binary, because every text collation ignores letter case or trailing spaces. */
export const ID = 'VARBINARY(512)';

/** Milliseconds since 1970, which no server setting can shift. */
export const TIME = 'BIGINT';

/** Safe to repeat: DDL commits as it goes, so an interrupted migration is run again from its start. */
export function createTable(name: string, definition: string): string {
  return `CREATE TABLE IF NOT EXISTS ${name} (${definition})
    ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin`;
}

/** A stream that exists from the start. */
export function createStream(name: string): string {
  return `INSERT INTO streams (name, tag) VALUES ('${name}', LEFT(SHA2(UUID(), 256), 12)) ON DUPLICATE KEY UPDATE name = name`;
}
