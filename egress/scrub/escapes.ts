// Text here is bytes, one to a character (latin1), so that a body need not be valid in any encoding.
// It is a loop and not a `replace`, which takes seconds and hundreds of megabytes over an answer that is dense with escapes.

const ENTITIES = new Map(
  Object.entries({
    ...{ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", sol: '/', bsol: '\\', plus: '+', equals: '=', lowbar: '_' },
    ...{ period: '.', comma: ',', colon: ':', semi: ';', excl: '!', quest: '?', num: '#', dollar: '$', percnt: '%' },
    ...{ commat: '@', ast: '*', lpar: '(', rpar: ')', lsqb: '[', rsqb: ']', lbrack: '[', rbrack: ']', lbrace: '{' },
    ...{ rbrace: '}', lcub: '{', rcub: '}', vert: '|', verbar: '|', hat: '^', grave: '`' },
  }),
);
const ESCAPE_START = /[%\\&\r\n]/g;
const ENTITY = /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,6});/iy;

const codeOf = (character: string): number => character.charCodeAt(0);
const tableOf = (value: (character: string) => number): Int16Array =>
  Int16Array.from({ length: 256 }, (_, code) => value(String.fromCharCode(code)));

const IS_BASE64 = tableOf((character) => Number(/[\w+/-]/.test(character)));
const HEX_DIGIT = tableOf((character) => '0123456789abcdef'.indexOf(character.toLowerCase()));
const BACKSLASHED = tableOf((character) => codeOf('"\'\\/\b\f\n\r\t'['"\'\\/bfnrt'.indexOf(character)] ?? '\0'));

export function bytesOf(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function isBase64At(text: string, at: number): boolean {
  return IS_BASE64[text.charCodeAt(at)] === 1;
}

/** Undoes one layer of URL, JSON and HTML escapes, in any mix. The result is shorter, or the same text. */
export function unescapeOnce(text: string): string {
  return /[%\\&\n]/.test(text) ? new Unescaping(text).whole() : text;
}

/** Maps offsets in `unescapeOnce(text)`, which must be asked in rising order, back to offsets in `text`. */
export function offsetsInto(text: string): (offset: number) => number {
  const unescaping = new Unescaping(text);
  return (offset) => unescaping.runTo(offset);
}

/** Works in place, since no escape is shorter than what it stands for. */
class Unescaping {
  readonly #text: string;
  readonly #bytes: Buffer;
  #read = 0;
  #written = 0;

  constructor(text: string) {
    this.#text = text;
    this.#bytes = Buffer.from(text, 'latin1');
  }

  whole(): string {
    this.runTo(this.#text.length);
    return this.#written === this.#text.length ? this.#text : this.#bytes.toString('latin1', 0, this.#written);
  }

  /** Goes on until so many bytes are written, and returns how many it took. */
  runTo(length: number): number {
    const text = this.#text;
    while (this.#read < text.length && this.#written < length) {
      const taken = this.#undo(this.#read);
      if (taken > 0) {
        this.#read += taken;
        continue;
      }
      ESCAPE_START.lastIndex = this.#read + 1;
      const next = ESCAPE_START.test(text) ? ESCAPE_START.lastIndex - 1 : text.length;
      const plain = Math.min(next - this.#read, length - this.#written);
      this.#bytes.copyWithin(this.#written, this.#read, this.#read + plain);
      this.#read += plain;
      this.#written += plain;
    }
    return this.#read;
  }

  /** Writes what the escape stands for and returns its length, or returns 0 where there is none. */
  #undo(at: number): number {
    const text = this.#text;
    switch (text[at]) {
      case '%':
        return this.#byte(this.#hex(at + 1, 2), 3);
      case '\\':
        if (text[at + 1] === 'u') return this.#unicode(at);
        if (text[at + 1] === 'x') return this.#byte(this.#hex(at + 2, 2), 4);
        return this.#byte(BACKSLASHED[text.charCodeAt(at + 1)] || -1, 2);
      case '&':
        return this.#entity(at);
      default: {
        // The line breaks with which mail and PEM wrap base64 stand for nothing.
        const length = text[at] === '\r' ? 2 : 1;
        return text[at + length - 1] === '\n' && isBase64At(text, at + length) ? length : 0;
      }
    }
  }

  #unicode(at: number): number {
    const unit = this.#hex(at + 2, 4);
    const next = unit >> 10 === 0xd800 >> 10 && this.#text.startsWith('\\u', at + 6) ? this.#hex(at + 8, 4) : -1;
    if (next >> 10 !== 0xdc00 >> 10) return this.#character(unit, 6);
    return this.#character(String.fromCharCode(unit, next).codePointAt(0) as number, 12);
  }

  #entity(at: number): number {
    ENTITY.lastIndex = at;
    if (!ENTITY.test(this.#text)) return 0;
    const name = this.#text.slice(at + 1, ENTITY.lastIndex - 1).toLowerCase();
    const code = name[0] === '#' ? Number(`0${name.slice(1)}`) : (ENTITIES.get(name)?.charCodeAt(0) ?? -1);
    return this.#character(code <= 0x10ffff ? code : -1, name.length + 2);
  }

  /** Negative unless all the digits are there. */
  #hex(at: number, digits: number): number {
    let value = 0;
    for (let index = at; index < at + digits; index++) value = (value << 4) | (HEX_DIGIT[this.#text.charCodeAt(index)] ?? -1);
    return value;
  }

  #character(code: number, length: number): number {
    if (code < 128) return this.#byte(code, length);
    this.#written += this.#bytes.write(String.fromCodePoint(code), this.#written);
    return length;
  }

  #byte(value: number, length: number): number {
    if (value < 0) return 0;
    this.#bytes[this.#written++] = value;
    return length;
  }
}
