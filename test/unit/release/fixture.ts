import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';
import { packagePath } from '../../../core/paths.ts';

const FIXTURES = packagePath('test/unit/release/fixtures');

/** A kind of database, as far as a fixture has to know it. */
export interface Database {
  name: 'sqlite' | 'postgres';
  /** The URL of an empty one, where there is a server. */
  create(): Promise<string | undefined>;
  /** Of a bot that has stopped. */
  save(place: Place): Promise<Buffer>;
  load(place: Place, saved: Buffer): Promise<void>;
  /** Tables and indexes, in a form that can be compared. */
  schema(place: Place): Promise<unknown>;
}

interface Place {
  folder: string;
  database: string | undefined;
}

/** What the owner had in hand when the installation was frozen. */
export interface Facts {
  frozenAt: number;
  login: { user_id: string; device_id: string; access_token: string };
  dm: string;
  /** The id of the bot's last message. */
  lastAnswer: string;
  /** "!status", encrypted with a room key that the bot already had, and not yet sent. */
  unsent: Record<string, unknown>;
  token: string;
  cookies: [string, string][];
  wait: { request: string; link: string };
  approval: { request: string };
}

/** The folder `fixtures/VERSION-DATABASE`. Its files are written once, and never edited. */
export class Fixture {
  readonly #folder: string;

  constructor(version: string, database: Database) {
    this.#folder = join(FIXTURES, `${version}-${database.name}`);
  }

  static versions({ name }: Database) {
    const folders = existsSync(FIXTURES) ? readdirSync(FIXTURES) : [];
    return folders.filter((folder) => folder.endsWith(`-${name}`)).map((folder) => folder.slice(0, -name.length - 1));
  }

  /** The configuration and the specs. */
  get site() {
    return join(this.#folder, 'site');
  }

  read(name: string) {
    const bytes = readFileSync(join(this.#folder, name));
    return name.endsWith('.br') ? brotliDecompressSync(bytes) : bytes;
  }

  write(name: string, bytes: Buffer | string) {
    const file = join(this.#folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, name.endsWith('.br') ? brotliCompressSync(bytes) : bytes, { flag: 'wx' });
  }
}
