// Every table, with what `export all` and `export user` do about it. A test fails for a table that is missing here.
import { Period } from '../../graphql/period';

/** One list in `export user`. */
export interface UserSection {
  /** A SELECT of the user's rows, in which each `?` is their id. With `*`, a new column needs no change here. */
  select: string;
  /** Secrets, bookkeeping, and what is private to others. */
  omit?: string[];
}

interface TableRules {
  /** Why `export all` does not move it. */
  leftOut?: string;
  /** A condition for the rows that `export all` moves, if not all. */
  only?: string;
  /** By the names under which `export user` gives them. */
  ofUser?: Record<string, UserSection>;
}

export const IS_WEBHOOK = "kind LIKE '%webhook'";

/** A join with these rows looks each period up by the whole key, where `IN` would read all of a day's ranks. */
const EACH_PERIOD = Object.values(Period)
  .map((period) => `SELECT '${period}' AS each_period`)
  .join(' UNION ALL ');

/**
 * Rows on boards of users, since an item can have the same id as a user. The board's id takes the place of its
 * serial, and `decimals` scales the scores. `from` must have a column `board`.
 */
function onBoards(columns: string, from: string, where: string): string {
  return `SELECT ${columns}, boards.id AS board, decimals FROM ${from} JOIN boards ON serial = board
    WHERE ranks = 'USER' AND ${where}`;
}

export const TABLES: Record<string, TableRules> = {
  migrations: { leftOut: 'The manifest lists them, and an import runs them.' },
  deployment: { leftOut: 'A copy has an id of its own, and so Redis keys of its own.' },
  deployment_claim: { leftOut: "It ties the deployment's id to one MySQL server." },
  streams: {},
  stream_log: { leftOut: "It only brings the original's Redis up to date." },
  // The original still sends its webhooks, so the copy must not.
  jobs: { only: `NOT ${IS_WEBHOOK}` },

  users: {
    ofUser: {
      profile: { select: 'SELECT * FROM users WHERE id = ?', omit: ['name_seed', 'search_name', 'revoked'] },
    },
  },
  erased_users: {},
  user_follows: {
    ofUser: {
      following: { select: 'SELECT followee AS id FROM user_follows WHERE follower = ? ORDER BY number' },
      followers: { select: 'SELECT follower AS id FROM user_follows WHERE followee = ? ORDER BY number' },
    },
  },
  follow_requests: {
    ofUser: {
      requestsSent: {
        select: 'SELECT followee AS id FROM follow_requests WHERE follower = ? ORDER BY number',
      },
      requestsReceived: {
        select: 'SELECT follower AS id FROM follow_requests WHERE followee = ? ORDER BY number',
      },
    },
  },
  // Who has blocked the user is private to those who did.
  user_blocks: {
    ofUser: {
      blocked: { select: 'SELECT blocked AS id FROM user_blocks WHERE blocker = ? ORDER BY number' },
    },
  },
  follow_counts: {
    ofUser: {
      counts: { select: 'SELECT followers, following, blocked FROM follow_counts WHERE user_id = ?' },
    },
  },
  memberships: { ofUser: { teams: { select: 'SELECT team_id AS id FROM memberships WHERE user_id = ?' } } },
  position_shares: {
    ofUser: { positionShares: { select: 'SELECT * FROM position_shares WHERE user_id = ?' } },
  },

  api_keys: {},
  audit_events: {},
  // Which key did it, and support's notes, are not the user's.
  audit_targets: {
    ofUser: {
      administration: {
        select: `SELECT action, recorded_at FROM audit_targets JOIN audit_events ON id = event
          WHERE target = CONCAT('user:', ?) ORDER BY event`,
      },
    },
  },
  sessions: {
    ofUser: {
      sessions: {
        select: 'SELECT * FROM sessions WHERE user_id = ? ORDER BY number',
        omit: ['id', 'number', 'refresh_hash', 'previous_hash', 'salt'],
      },
    },
  },
  sign_in_addresses: {
    ofUser: {
      signInAddresses: { select: 'SELECT address_hash AS sha256 FROM sign_in_addresses WHERE user_id = ?' },
    },
  },
  sign_in_codes: { leftOut: 'A code must work once, not once on each copy.' },

  catalog_entrants: {},
  deleted_entrants: {},
  stores: {},
  deleted_stores: {},
  store_likes: {
    ofUser: {
      likedStores: {
        select: `SELECT id, name FROM store_likes JOIN stores ON stores.number = store
          WHERE user_id = ? ORDER BY store_likes.number`,
      },
    },
  },
  store_like_counts: {},
  store_view_counts: {},
  store_visitors: {},

  boards: {},
  board_segments: {},
  seasons: {},
  rankings: {},
  endings: {},
  hot_days: { leftOut: "It says which HOT rankings the original's Redis holds." },
  score_events: {
    ofUser: {
      scores: {
        select: onBoards(
          `score_events.*, (SELECT id FROM catalog_entrants WHERE kind = 'team' AND number = team) AS team`,
          'score_events',
          'entrant_id = ? ORDER BY serial, number',
        ),
        omit: ['nonce', 'summed_value', 'summed_subscore'],
      },
    },
  },
  score_keys: {
    ofUser: {
      idempotencyKeys: {
        select: onBoards('score_keys.*', 'score_keys', 'entrant_id = ?'),
        omit: ['fingerprint', 'row_digest'],
      },
    },
  },
  standings: {
    ofUser: {
      standings: {
        select: onBoards('standings.*', 'standings', "entrant_id = ? AND ranking NOT LIKE 'teams:%'"),
        omit: ['has_value'],
      },
    },
  },
  team_events: {},
  event_summaries: {
    ofUser: {
      summarizedScores: {
        select: onBoards(
          'summed_value AS value, summed_subscore AS subscore, occurred_at, segments',
          'event_summaries JOIN score_events USING (board, entrant_id, number)',
          // Other boards keep no sums.
          'entrant_id = ? AND teams',
        ),
      },
    },
  },
  prunings: {},
  ranking_snapshots: {},
  snapshot_entries: {
    ofUser: {
      snapshots: {
        select: onBoards(
          'period, COALESCE(season_key, period_key) AS `key`, segment, entrant_rank AS `rank`, score, subscore',
          'snapshot_entries JOIN ranking_snapshots ON ranking_snapshots.id = snapshot',
          'entrant_id = ? AND NOT ranking_snapshots.teams',
        ),
      },
    },
  },
  // A draft lapses in the copy, which then deletes its rows. Its erasures name only users who are gone.
  drafts: {},
  draft_erasures: { ofUser: {} },
  history_schedule: {},
  history_days: {},
  history_ranks: {
    ofUser: {
      history: {
        select: onBoards(
          'days.day AS date, period, entrant_rank AS `rank`, score',
          `history_days days STRAIGHT_JOIN (${EACH_PERIOD}) periods STRAIGHT_JOIN history_ranks kept
           ON kept.day = days.id AND kept.teams = FALSE AND period = periods.each_period`,
          'entrant_id = ? ORDER BY serial, period, date',
        ),
      },
    },
  },
  league_periods: {},
  league_seats: {
    ofUser: {
      leagues: {
        select: onBoards(
          `shown_key AS \`key\`, JSON_UNQUOTE(JSON_EXTRACT(rules, CONCAT('$.tiers[', tier, '].name'))) AS tier, position AS \`rank\`, score, outcome`,
          `league_seats JOIN league_periods USING (board, starts_at)
            LEFT JOIN league_results USING (board, starts_at, tier, league, seat)`,
          'user_id = ? AND tier >= 0 ORDER BY serial, starts_at',
        ),
      },
    },
  },
  league_results: {},
  last_alerts: { ofUser: { lastAlerts: { select: onBoards('sent_at', 'last_alerts', 'user_id = ?') } } },
};

/** Those that a migration has dropped or renamed. An earlier release's export or database still has them. */
export const FORMER_TABLES = ['latest_standings'];

export const MOVED_TABLES = Object.keys(TABLES).filter((name) => !TABLES[name]!.leftOut);
