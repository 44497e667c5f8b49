import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import { yielder } from '../../core/concurrency/yielding.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Answer } from '../guard/decode.ts';
import { CandidateFilter } from './candidate-filter.ts';
import { bytesOf, isBase64At, offsetsInto, unescapeOnce } from './escapes.ts';
import { LAYERS, type Spelling, spellingsOf } from './spellings.ts';

export type Secrets = readonly (readonly [field: string, secret: string])[];

interface Span {
  start: number;
  end: number;
  placeholder: string;
}

/** Bounds the memory that an answer made of nothing but the secret can take. */
const MOST_SPANS = 100_000;
const PIECE = 64 * 1024;

const tooManySpans = (): Refusal =>
  new Refusal('too_large', `The answer repeats a secret more than ${MOST_SPANS} times, so it is withheld.`);

/** Replaces secrets by their placeholders. It reads whole answers, so where the chunks were cut makes no difference. */
export class Scrubber {
  readonly #needles: (Spelling & { placeholder: string })[];
  /** Matches the start of any needle: one pass that clears nearly every answer, however many needles there are. */
  readonly #suspect: RegExp;
  readonly #filter: CandidateFilter;

  constructor(connection: string, secrets: Secrets) {
    this.#needles = secrets.flatMap(([field, secret]) =>
      spellingsOf(secret).map((spelling) => ({ ...spelling, placeholder: bytesOf(`{{${connection}.${field}}}`) })),
    );
    const starts = this.#needles.map(({ text }) => text.slice(0, 12).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.#suspect = new RegExp([...new Set(starts)].join('|') || '(?!)');
    this.#filter = new CandidateFilter(this.#needles.map(({ text }) => text));
  }

  text(text: string): string {
    return Buffer.from(this.#scrub(bytesOf(text)), 'latin1').toString();
  }

  /** `bytes` bounds what a gzip file inside the answer may unpack to. */
  async answer({ status, headers, body }: Answer, bytes: number, piece: number = PIECE): Promise<Answer> {
    return { status, headers: this.headers(headers), body: await this.#body(body, { bytes, piece }, LAYERS) };
  }

  finds(bytes: Buffer): boolean {
    return this.#find(this.#filter.sift(bytes), LAYERS).length > 0;
  }

  headers(headers: Record<string, string>): Record<string, string> {
    let all = '';
    for (const name in headers) all += `${name} ${headers[name]} `;
    if (this.#find(all, LAYERS).length === 0) return headers;
    // A placeholder cannot be a header's name.
    const kept = Object.entries(headers).filter(([name]) => this.#scrub(name) === name);
    return Object.fromEntries(kept.map(([name, value]) => [name, this.#scrub(value)]));
  }

  /** In pieces, between which other calls go on. */
  async #body(body: Buffer, sizes: { bytes: number; piece: number }, layers: number): Promise<Buffer> {
    if (body[0] === 0x1f && body[1] === 0x8b) {
      const unpacked = await unpack(body, sizes.bytes, layers);
      const scrubbed = await this.#body(unpacked, sizes, layers - 1);
      if (scrubbed !== unpacked) return promisify(gzip)(scrubbed);
    }
    const pause = yielder();
    const pieces: Buffer[] = [];
    let found = 0;
    for (let from = 0; from < body.length; ) {
      if (from > 0) await pause();
      const piece = body.subarray(from, this.#filter.cutFrom(body, from + sizes.piece));
      from += piece.length;
      const text = this.finds(piece) ? piece.toString('latin1') : '';
      const spans = text ? this.#find(text, LAYERS) : [];
      found += spans.length;
      if (found > MOST_SPANS) throw tooManySpans();
      pieces.push(text ? Buffer.from(this.#scrub(text, spans), 'latin1') : piece);
    }
    return found > 0 ? Buffer.concat(pieces) : body;
  }

  #scrub(text: string, spans: Span[] = this.#find(text, LAYERS)): string {
    let scrubbed = '';
    let done = 0;
    for (const { start, end, placeholder } of spans) {
      scrubbed += text.slice(done, start) + placeholder;
      done = end;
    }
    return scrubbed + text.slice(done);
  }

  /** Where secrets lie in the text, or in what it unescapes to: in order, and none overlapping. */
  #find(text: string, layers: number): Span[] {
    const spans = this.#suspect.test(text) ? this.#occurrences(text) : [];
    const plainer = layers > 0 ? unescapeOnce(text) : text;
    const deeper = plainer.length < text.length ? this.#find(plainer, layers - 1) : [];
    if (deeper.length > 0) {
      const offsetOf = offsetsInto(text);
      for (const { start, end, placeholder } of deeper) spans.push({ start: offsetOf(start), end: offsetOf(end), placeholder });
    }
    return spans.length > 1 ? merged(spans) : spans;
  }

  #occurrences(text: string): Span[] {
    const spans: Span[] = [];
    for (const { text: needle, sharesBefore, sharesAfter, placeholder } of this.#needles) {
      for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) {
        const start = sharesBefore && isBase64At(text, at - 1) ? at - 1 : at;
        const end = at + needle.length + (sharesAfter && isBase64At(text, at + needle.length) ? 1 : 0);
        if (spans.push({ start, end, placeholder }) > MOST_SPANS) throw tooManySpans();
      }
    }
    return spans;
  }
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push(span);
  }
  return result;
}

/** The content of a body that is gzip although no header says so, as far as it can be read. */
async function unpack(body: Buffer, bytes: number, layers: number): Promise<Buffer> {
  const withheld = new Refusal(
    'too_large',
    `The answer is a gzip file that unpacks to more than ${bytes} bytes (limits.answer_bytes).`,
  );
  if (layers === 0) throw withheld;
  try {
    return await promisify(gunzip)(body, { maxOutputLength: bytes, finishFlush: constants.Z_SYNC_FLUSH });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw withheld;
    throw new Refusal('no_answer', 'The answer is a damaged gzip file, which cannot be checked for secrets, so it is withheld.');
  }
}
