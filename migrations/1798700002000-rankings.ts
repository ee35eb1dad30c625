import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createStream, createTable, ID, TIME } from './ddl';

/** A period's key and a segment. */
const RANKING_NAME = 'VARBINARY(540)';

const PERIODS = ['day', 'week', 'month', 'year', 'all_time'];
const SET_OF_PERIODS = `SET('DAY', 'WEEK', 'MONTH', 'YEAR', 'ALL_TIME')`;

const TABLES = {
  // Other tables name a board by its serial, so one made again under the same id starts empty.
  boards: `
    id ${ID} NOT NULL PRIMARY KEY,
    serial INT NOT NULL UNIQUE,
    name VARCHAR(128) NOT NULL,
    periods VARCHAR(64) NOT NULL,
    aggregation VARCHAR(16) NOT NULL,
    sort_order VARCHAR(16) NOT NULL,
    ties VARCHAR(16) NOT NULL,
    time_zone VARCHAR(64) NOT NULL,
    decimals TINYINT NOT NULL,
    min_value DOUBLE NULL,
    max_value DOUBLE NULL,
    is_public BOOLEAN NOT NULL,
    client_writes BOOLEAN NOT NULL,
    opens_at ${TIME} NULL,
    closes_at ${TIME} NULL,
    hot_days TINYINT NOT NULL,
    hot_decay DOUBLE NOT NULL,
    grace_seconds INT NOT NULL,
    backdate_seconds INT NOT NULL,
    snapshot_size INT NOT NULL,
    metadata TEXT NULL`,
  score_events: `
    board INT NOT NULL,
    number BIGINT NOT NULL,
    user_id ${ID} NOT NULL,
    value BIGINT NOT NULL,
    occurred_at ${TIME} NOT NULL,
    accepted_at ${TIME} NOT NULL,
    segments VARBINARY(2052) NOT NULL,
    metadata TEXT NULL,
    voided BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (board, number),
    INDEX by_user (user_id, board, number)`,
  score_keys: `
    user_id ${ID} NOT NULL,
    board INT NOT NULL,
    idempotency_key ${ID} NOT NULL,
    fingerprint BINARY(22) NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (board, user_id, idempotency_key)`,
  // `hidden` lists the periods in which a ban hides the user, and `zero` those whose setting event has no value.
  latest_standings: `
    board INT NOT NULL,
    user_id ${ID} NOT NULL,
    segment ${ID} NOT NULL,
    ${PERIODS.map(
      (period) => `
        ${period}_key VARBINARY(16) NULL,
        ${period}_score BIGINT NULL,
        ${period}_reached_at ${TIME} NULL,
        ${period}_event BIGINT NULL`,
    ).join()},
    hidden ${SET_OF_PERIODS} NOT NULL,
    zero ${SET_OF_PERIODS} NOT NULL,
    PRIMARY KEY (board, user_id, segment),
    ${PERIODS.map((period) => `INDEX by_${period}_key (board, ${period}_key, segment, user_id)`).join()}`,
  standings: `
    board INT NOT NULL,
    ranking ${RANKING_NAME} NOT NULL,
    user_id ${ID} NOT NULL,
    score BIGINT NOT NULL,
    reached_at ${TIME} NOT NULL,
    event BIGINT NOT NULL,
    has_value BOOLEAN NOT NULL,
    hidden BOOLEAN NOT NULL,
    PRIMARY KEY (board, ranking, user_id),
    INDEX by_user (user_id, board, ranking)`,
  rankings: `
    board INT NOT NULL,
    name ${RANKING_NAME} NOT NULL,
    period VARCHAR(16) NOT NULL,
    period_key VARCHAR(16) NOT NULL,
    segment ${ID} NULL,
    starts_at ${TIME} NULL,
    ends_at ${TIME} NULL,
    snapshot_owed BOOLEAN NOT NULL,
    PRIMARY KEY (board, name),
    INDEX by_end (snapshot_owed, ends_at, board)`,
  board_segments: `
    board INT NOT NULL,
    segment ${ID} NOT NULL,
    number INT NOT NULL,
    PRIMARY KEY (board, segment),
    INDEX by_number (board, number)`,
  hot_days: `
    board INT NOT NULL,
    day CHAR(10) NOT NULL,
    PRIMARY KEY (board, day)`,
};

export class Rankings1798700002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const [name, definition] of Object.entries(TABLES))
      await runner.query(createTable(name, definition));
    await runner.query(createStream('boards'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE IF EXISTS ${Object.keys(TABLES).join(', ')}`);
    await runner.query(`DELETE FROM streams WHERE name LIKE 'board%'`);
    await runner.query(`DELETE FROM stream_log WHERE stream LIKE 'board%'`);
  }
}
