import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { packagePath } from '../../../core/paths.ts';
import { freePort } from '../../../dev/servers/machine.ts';
import type { PostgresServer } from '../../../dev/servers/postgres.ts';
import { Supervisor } from './supervisor.ts';

/** What all the installations of one run share. */
export interface Ground {
  /** For what must not be on the disk that fills. */
  folder: string;
  volume: string;
  postgres: PostgresServer | undefined;
  settings: object;
}

const run = promisify(execFile);
const nameOf = (database: string) => new URL(database).pathname.slice(1);

/** A configuration, a data folder, a database and the supervised bot on them. */
export class Installation {
  readonly url: string;
  readonly folder: string;
  readonly dataDir: string;
  readonly bot: Supervisor;
  readonly #configFile: string;
  readonly #postgres: PostgresServer | undefined;
  readonly #database: string | undefined;

  private constructor({ folder, volume, postgres, settings }: Ground, port: number, database: string | undefined) {
    const listen = `127.0.0.1:${port}`;
    this.url = `http://${listen}`;
    this.folder = mkdtempSync(join(folder, 'site-'));
    this.dataDir = mkdtempSync(join(volume, 'data-'));
    this.#configFile = join(this.folder, 'connect-bot.yaml');
    this.#postgres = postgres;
    this.#database = database;
    writeFileSync(this.#configFile, stringify({ ...settings, public_url: this.url, listen, data_dir: this.dataDir, database }));
    this.bot = new Supervisor(this.#configFile);
  }

  static async make(ground: Ground) {
    return new Installation(ground, await freePort(), await ground.postgres?.create());
  }

  /** Throws if the command fails. */
  run(...words: string[]) {
    return run(process.execPath, [packagePath('dist/app/cli.js'), ...words, '--config', this.#configFile]);
  }

  async isReady() {
    return (await fetch(`${this.url}/readyz`).catch(() => undefined))?.ok;
  }

  /** The data of the running bot as of one moment. Returns what puts that back, once the bot has stopped. */
  async copy() {
    const [postgres, database, copy] = [this.#postgres, this.#database!, join(this.folder, 'copy')];
    if (!postgres) {
      this.bot.whileFrozen(() => cpSync(this.dataDir, copy, { recursive: true, filter: (path) => !path.endsWith('.sock') }));
      return async () => {
        rmSync(this.dataDir, { recursive: true });
        cpSync(copy, this.dataDir, { recursive: true });
        rmSync(copy, { recursive: true });
      };
    }
    const programs = (await postgres.query("select setting from pg_config where name = 'BINDIR'")).rows[0].setting;
    await run(join(programs, 'pg_dump'), ['--format=custom', `--file=${copy}`, database]);
    return async () => {
      await postgres.drop(database);
      await postgres.query(`create database ${nameOf(database)} template template0`);
      await run(join(programs, 'pg_restore'), [`--dbname=${database}`, copy]);
    };
  }

  async dropConnections() {
    const all = 'select pg_terminate_backend(pid) from pg_stat_activity where datname = $1';
    return (await this.#postgres!.query(all, [nameOf(this.#database!)])).rowCount! > 0;
  }

  /** Frees the small disk. */
  async retire() {
    await this.bot.stop();
    rmSync(this.dataDir, { recursive: true });
  }
}
