import { badInput } from './errors';

export type JsonObject = Record<string, unknown>;

/** The most items of one mutation, such as scores or users. */
export const MAX_BATCH = 1000;
const MAX_ID_LENGTH = 128;
const MAX_METADATA_BYTES = 4096;
const CONTROL_CHARACTER = /\p{Cc}/u;

/** Lengths are in characters, as people count them, rather than UTF-16 units. */
export function checkText(field: string, text: string, maxLength: number): void {
  if (text === '') throw badInput(field, 'must not be empty.');
  if (text.length > maxLength && (text.length > 2 * maxLength || Array.from(text).length > maxLength)) {
    throw badInput(field, `must be at most ${maxLength} characters.`);
  }
  // A lone surrogate becomes U+FFFD in UTF-8, which would make two different ids one.
  if (!text.isWellFormed()) throw badInput(field, 'is not valid Unicode.');
}

/** One line of text, such as a name. */
export function checkLine(field: string, text: string, maxLength: number): void {
  checkText(field, text, maxLength);
  if (CONTROL_CHARACTER.test(text)) throw badInput(field, 'must not contain control characters.');
}

export function checkId(field: string, id: string): void {
  checkLine(field, id, MAX_ID_LENGTH);
}

export function checkHttpsUrl(field: string, url: string): void {
  checkText(field, url, 2048);
  if (!/^https:\/\/[^\s\p{Cc}]+$/iu.test(url) || !URL.canParse(url))
    throw badInput(field, 'must be an https URL.');
}

/** The start of an id. Omitted, it is that of every id. */
export function checkPrefix(field: string, prefix: string | null | undefined): string {
  if (prefix) checkId(field, prefix);
  return prefix ?? '';
}

export function checkRange(field: string, value: number, min: number, max: number): void {
  if (!(value >= min && value <= max)) throw badInput(field, `must be from ${min} to ${max}, not ${value}.`);
}

export function checkCount(field: string, items: readonly unknown[], max: number): void {
  if (items.length > max) throw badInput(field, `must have at most ${max} items, not ${items.length}.`);
}

export function checkMetadata(field: string, metadata: JsonObject | null | undefined): void {
  if (metadata != null && Buffer.byteLength(JSON.stringify(metadata)) > MAX_METADATA_BYTES) {
    throw badInput(field, `must be at most ${MAX_METADATA_BYTES} bytes of JSON.`);
  }
}

/** The segments of a user or a score, without repeats. */
export function checkSegments(field: string, segments: readonly string[]): string[] {
  checkCount(field, segments, 8);
  segments.forEach((segment, index) => checkId(`${field}[${index}]`, segment));
  return [...new Set(segments)];
}
