import { randomBytes } from 'node:crypto';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createTable } from './ddl';

export class Streams1798700000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      createTable('deployment', 'singleton TINYINT NOT NULL PRIMARY KEY, id CHAR(8) NOT NULL'),
    );
    await runner.query('INSERT INTO deployment VALUES (1, ?) ON DUPLICATE KEY UPDATE id = id', [
      randomBytes(4).toString('hex'),
    ]);
    await runner.query(
      createTable(
        'streams',
        `name VARCHAR(32) NOT NULL PRIMARY KEY,
         sequence BIGINT NOT NULL DEFAULT 0,
         tag CHAR(12) NOT NULL,
         counter BIGINT NOT NULL DEFAULT 0`,
      ),
    );
    await runner.query(
      createTable(
        'stream_log',
        `stream VARCHAR(32) NOT NULL,
         sequence BIGINT NOT NULL,
         tag CHAR(12) NOT NULL,
         previous_tag CHAR(12) NOT NULL,
         changes MEDIUMBLOB NULL,
         PRIMARY KEY (stream, sequence)`,
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE IF EXISTS stream_log, streams, deployment');
  }
}
