import { DAY, HOUR } from '../../platform/clock';
import { compoundKey, getOrAdd } from '../../platform/collections';
import type { Platform } from '../../platform/platform';
import { streamScript } from '../../streams/scripts';
import type { Board } from '../boards/board';
import { turnOf, type Ranking } from '../ranking';
import type { BoardStreams } from '../standings/board-stream';
import { rankingProjection } from '../standings/ranking-projection';

const READ = streamScript(__dirname, '../standings/ranking.lua', 'read.lua');
/** Keeps a script to about a millisecond. */
const ROWS_PER_SCRIPT = 1000;
/** Finding a query's place costs about as much as reading this many rows. */
const ROWS_PER_QUERY = 5;

/** Each names a function in read.lua. */
export type Query =
  | [kind: 'slice', start: number, count: number]
  | [kind: 'after', key: string, tie: string, count: number]
  | [kind: 'around', userId: string, above: number, count: number]
  | [kind: 'users', userIds: string[]];

export interface Answer {
  /** See read.lua. */
  text: string;
  total: number;
  /** Of the board's stream, when this was read. */
  sequence: number;
}

interface Batch {
  rows: number;
  queries: Query[];
  /** Many ask for the same page, and few for the same user. */
  pages: Map<string, Promise<Answer>>;
  reply: Promise<{ sequence: number; answer: [total: number, ...texts: string[]] }>;
}

/** Reads rankings from Redis. The queries of one turn of the event loop share a script, and equal pages an answer. */
export class Reader {
  /** By the board's settings rather than its id, because they decide how ties rank. */
  private open = new Map<Board, Map<string, Batch>>();
  private turnEnd?: Promise<void>;

  constructor(
    private readonly platform: Platform,
    private readonly streams: BoardStreams,
  ) {}

  /** If a ranking that is not current has to be loaded, `payer` pays. */
  read(ranking: Ranking, query: Query, payer?: string): Promise<Answer> {
    const batches = getOrAdd(this.open, ranking.board, () => new Map<string, Batch>());
    const page = query[0] === 'slice' || query[0] === 'after' ? compoundKey(...query) : undefined;
    const rows = ROWS_PER_QUERY + (query[0] === 'users' ? query[1].length : (query.at(-1) as number));
    // One caller's debt must not fail another's read.
    const key = payer === undefined ? ranking.name : compoundKey(ranking.name, payer);
    let batch = batches.get(key);
    const shared = page && batch?.pages.get(page);
    if (shared) return shared;
    if (!batch || batch.rows + rows > ROWS_PER_SCRIPT)
      batches.set(key, (batch = this.newBatch(ranking, payer)));

    const index = batch.queries.push(query);
    const answer = batch.reply.then(({ sequence, answer }) => ({
      text: answer[index] as string,
      total: answer[0],
      sequence,
    }));
    if (page) batch.pages.set(page, answer);
    batch.rows += rows;
    return answer;
  }

  private newBatch(ranking: Ranking, payer: string | undefined): Batch {
    this.turnEnd ??= new Promise((resolve) =>
      setImmediate(() => {
        // Not `clear`: V8 chains a map's old tables together, and so keeps every turn's answers for longer.
        this.open = new Map();
        this.turnEnd = undefined;
        resolve();
      }),
    );
    const queries: Query[] = [];
    const reply = this.turnEnd.then(() => this.run(ranking, queries, payer));
    return { rows: 0, queries, pages: new Map(), reply };
  }

  private run(ranking: Ranking, queries: Query[], payer: string | undefined): Batch['reply'] {
    const stream = this.streams.of(ranking.board);
    const projection = rankingProjection(this.platform, stream, ranking);
    const now = this.platform.clock.now();
    const isCurrent = (ranking.startsAt ?? now) <= now && now < turnOf(ranking);
    if (!isCurrent) projection.payer = payer;
    // A current ranking is slow to load again and is still being written; any other is kept while it is read.
    const ttlMs = HOUR + (isCurrent ? Math.min(7 * DAY, turnOf(ranking) - now) : 0);
    const args = [ttlMs, ranking.board.ties === 'SHARED' ? 1 : 0, JSON.stringify(queries)];
    return stream.read({ script: READ, keys: projection.keys, args }, projection);
  }
}
