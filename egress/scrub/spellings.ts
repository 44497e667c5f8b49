import { bytesOf, unescapeOnce } from './escapes.ts';

/** One way in which a secret may come back, as bytes. */
export interface Spelling {
  text: string;
  /** In base64, whether the character before or after holds bits of both the secret and its neighbour. */
  sharesBefore?: boolean;
  sharesAfter?: boolean;
}

/** How many layers of escapes are undone: JSON in a URL in an HTML page, with wrapped lines, is four. */
export const LAYERS = 4;

/** A shorter piece of base64 turns up by chance in any attachment. */
const SHORTEST_PIECE = 8;

/** The spellings that undoing escapes does not lead back to the secret itself. */
export function spellingsOf(secret: string): Spelling[] {
  const found = new Map<string, Spelling>();
  const add = (spelling: Spelling): void => void found.set(spelling.text, { ...found.get(spelling.text), ...spelling });

  for (const whole of new Set([secret, secret.trim()])) {
    // One character is a stand-in, like the password `x` beside a key: replacing it would wreck the answer and hide nothing.
    if (whole.trim().length < 2) continue;
    // A server that takes a header's bytes for latin1 sends them back encoded twice.
    for (const text of new Set([whole, bytesOf(whole)])) {
      for (const variant of [text, text.toLowerCase(), text.toUpperCase(), text.replaceAll(' ', '+')]) {
        // A secret may itself look escaped, and then it changes along with the text around it.
        let bytes = bytesOf(variant);
        for (let layer = 0; layer <= LAYERS; layer++, bytes = unescapeOnce(bytes)) add({ text: bytes });
      }
    }
    const wide = Buffer.from(whole, 'utf16le');
    add({ text: wide.toString('latin1') });
    add({ text: wide.swap16().toString('latin1') });

    const formEncoded = new URLSearchParams([['', whole]]).toString().slice(1);
    for (const inner of new Set([
      whole,
      JSON.stringify(whole).slice(1, -1),
      encodeURIComponent(whole.toWellFormed()),
      formEncoded,
    ])) {
      const bytes = Buffer.from(inner);
      add({ text: bytes.toString('latin1') });
      add({ text: bytes.toString('hex') });
      add({ text: bytes.toString('hex').toUpperCase() });
      for (const spelling of base64Spellings(bytes)) add(spelling);
    }
  }
  found.delete('');
  return [...found.values()];
}

/** Inside longer base64, the secret reads in one of three ways, by where it starts in a group of three bytes. */
function* base64Spellings(bytes: Buffer): Generator<Spelling> {
  for (const alphabet of ['base64', 'base64url'] as const) {
    yield { text: bytes.toString(alphabet) };
    for (const lead of [0, 1, 2]) {
      const end = ((lead + bytes.length) * 4) / 3;
      const text = Buffer.concat([Buffer.alloc(lead), bytes])
        .toString(alphabet)
        .slice(Math.ceil((lead * 4) / 3), Math.floor(end));
      if (text.length >= SHORTEST_PIECE) yield { text, sharesBefore: lead > 0, sharesAfter: !Number.isInteger(end) };
    }
  }
}
