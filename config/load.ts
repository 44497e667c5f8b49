import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { Refusal } from '../core/refusal.ts';
import { type Environment, type Reading, readYaml } from './read.ts';
import { configSchema, egressSchema } from './schema.ts';

export const DEFAULT_CONFIG_FILE = 'connect-bot.yaml';

type Checked = z.infer<typeof egressSchema>;

/** Paths are absolute. */
export type EgressConfig = Checked & { egress: { key_file: string } };
export type Config = z.infer<typeof configSchema> & EgressConfig & { public_url: string };

/** The bot's view: OAuth client secrets are left out, since only the egress resolves them. */
export async function loadConfig(file: string, env: Environment): Promise<Config> {
  return parseConfig(await readSource(file), file, env);
}

export function parseConfig(source: string, file: string, env: Environment): Config {
  const skip: Reading<unknown>['skip'] = (path) => path[0] === 'apps' && path[2] === 'client_secret';
  const config = readYaml(source, { file, env, schema: configSchema, skip });
  const surfaces = new Set(config.cards.private.length > 0 ? config.cards.private : (['dm'] as const));
  const { workspace } = config.agent;
  const { appservice } = config.matrix;
  if (appservice) appservice.registration = resolve(dirname(file), appservice.registration);
  if (config.matrix.source === 'ag2space' && workspace) surfaces.add('ag2');
  return {
    ...config,
    ...withAbsolutePaths(config, file),
    public_url: config.public_url ?? `http://localhost:${config.listen.port}`,
    agent: { ...config.agent, workspace: workspace && resolve(dirname(file), workspace) },
    cards: { private: [...surfaces] },
  };
}

export async function loadEgressConfig(file: string, env: Environment): Promise<EgressConfig> {
  return withAbsolutePaths(await readSections(egressSchema, file, env), file);
}

/** Where a command finds the running bot. It needs no other key, so their variables may be unset. */
export async function loadClientConfig(file: string, env: Environment): Promise<Pick<Config, 'listen' | 'data_dir'>> {
  const schema = z.object({ listen: configSchema.shape.listen, data_dir: configSchema.shape.data_dir });
  const { listen, data_dir } = await readSections(schema, file, env);
  return { listen, data_dir: resolve(dirname(file), data_dir) };
}

/** For `eval`, which needs no other key. */
export async function loadAgentConfig(file: string, env: Environment): Promise<Config['agent']> {
  return (await readSections(z.object({ agent: configSchema.shape.agent }), file, env)).agent;
}

/** The sections that the schema has. The others are not looked at. */
async function readSections<T>(schema: z.ZodType<T> & { shape: object }, file: string, env: Environment): Promise<T> {
  const skip: Reading<unknown>['skip'] = (path) => path.length === 1 && !Object.hasOwn(schema.shape, path[0] as string);
  return readYaml(await readSource(file), { file, env, schema, skip });
}

export type OperatorConfig = Pick<Config, 'data_dir' | 'database' | 'owners' | 'team' | 'collaborators' | 'egress'>;

/** For commands on the database, which a timer may run with none of Matrix's or the egress's variables set. */
export async function loadOperatorConfig(file: string, env: Environment): Promise<OperatorConfig> {
  const { shape } = configSchema;
  // Unknown keys are refused: with a misspelt `database`, a backup would be of the wrong one.
  const schema = z.strictObject({ ...shape, matrix: z.unknown().optional() });
  const read = ['data_dir', 'database', 'owners', 'team', 'collaborators', 'egress'];
  const skip: Reading<unknown>['skip'] = ([top = '', key]) =>
    top === 'egress'
      ? key !== 'key_file' && Object.hasOwn(shape.egress.out.shape, key ?? '')
      : Object.hasOwn(shape, top) && !read.includes(top as string);
  const config = readYaml(await readSource(file), { file, env, schema, skip });
  return { ...config, ...withAbsolutePaths(config, file) };
}

export async function readSource(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'there is no such file' : error.message;
    throw new Refusal('invalid', `Cannot read the configuration ${file}: ${cause}. Name it with --config FILE.`);
  });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal('invalid', `${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

function withAbsolutePaths(config: Checked, file: string): EgressConfig {
  const absolute = (path: string): string => resolve(dirname(file), path);
  const { key_file = join(config.data_dir, 'master.key'), ca_file } = config.egress;
  return {
    ...config,
    data_dir: absolute(config.data_dir),
    catalog: { ...config.catalog, dirs: config.catalog.dirs.map(absolute) },
    egress: { ...config.egress, key_file: absolute(key_file), ca_file: ca_file && absolute(ca_file) },
  };
}
