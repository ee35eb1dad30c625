import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createStream, createTable, ID, TIME } from './ddl';

export class People1798700001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      createTable(
        'users',
        `id ${ID} NOT NULL PRIMARY KEY,
         nickname VARCHAR(64) NULL,
         name_seed INT NOT NULL,
         avatar_url VARCHAR(2048) NULL,
         metadata TEXT NULL,
         segments TEXT NULL,
         is_guest BOOLEAN NOT NULL DEFAULT FALSE,
         banned BOOLEAN NOT NULL DEFAULT FALSE,
         erasing BOOLEAN NOT NULL DEFAULT FALSE,
         tokens_after ${TIME} NULL,
         revoked MEDIUMTEXT NULL`,
      ),
    );
    await runner.query(
      createTable('erased_users', `id_hash CHAR(43) NOT NULL PRIMARY KEY, erased_at ${TIME} NOT NULL`),
    );
    await runner.query(
      createTable(
        'user_follows',
        `follower ${ID} NOT NULL,
         followee ${ID} NOT NULL,
         number BIGINT NOT NULL,
         PRIMARY KEY (follower, followee),
         INDEX by_follower (follower, number),
         INDEX by_followee (followee, number)`,
      ),
    );
    // Apart from users, so that a follow never waits for a board that is reading them.
    await runner.query(
      createTable(
        'follow_counts',
        `user_id ${ID} NOT NULL PRIMARY KEY, followers INT NOT NULL, following INT NOT NULL, blocked INT NOT NULL`,
      ),
    );
    await runner.query(
      createTable(
        'user_blocks',
        `blocker ${ID} NOT NULL,
         blocked ${ID} NOT NULL,
         number BIGINT NOT NULL,
         PRIMARY KEY (blocker, blocked),
         INDEX by_blocker (blocker, number),
         INDEX by_blocked (blocked)`,
      ),
    );
    await runner.query(createStream('people'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE IF EXISTS user_blocks, follow_counts, user_follows, erased_users, users');
    await runner.query(`DELETE FROM streams WHERE name = 'people'`);
  }
}
