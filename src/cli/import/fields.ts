import type { NoteRule } from './cells/notes';

/** What an import takes from a file. Names are written in lower case, without spaces or punctuation. */
export interface Field {
  /** Other names for it, in groups from the surest to the least sure. Two columns of one group are ambiguous. */
  names?: string[][];
  /** A function sees the unused columns, as words in lower case. */
  required?: boolean | ((has: Has, unused: string[]) => boolean);
  /** Fields of which any one can stand in for this one, if it is required. */
  alternatives?: string[];
  /** Its column may give another field too. */
  shares?: boolean;
  /** The columns that it is joined from give no other field. */
  takesParts?: boolean;
  /** Ends the advice for a required field that has no column, as in ", or pass …". */
  orElse?: string;
  note?: NoteRule;
  /** Why a column of this name cannot give it, if so. */
  unless?(has: Has, name?: string): string | undefined;
  /** Those of its names that say too little if another column's words match `rivals`, so that the import asks. */
  vague?: { names: string[]; rivals: RegExp };
  /** Names of columns that may be private. Unless mapped, they give this public field only if they give the id. */
  privateNames?: string[];
}

/** Whether an option or a column gives the field. */
export type Has = (field: string) => boolean;

export type Fields = Record<string, Field>;

export const METADATA_PREFIX = 'metadata.';

/** For a field that is another way to give these. */
export function unlessGiven(...fields: string[]): NonNullable<Field['unless']> {
  return (has) => {
    const other = fields.find(has);
    return other && `${other} is given too. Leave that out with --map ${other}=`;
  };
}
