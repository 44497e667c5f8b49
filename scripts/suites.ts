import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { packagePath } from '../core/paths.ts';
import { findChromium } from '../dev/servers/browser.ts';
import { findGitea } from '../dev/servers/gitea-install.ts';
import { Missing, type Say } from '../dev/servers/machine.ts';
import { findPostgres } from '../dev/servers/postgres.ts';
import { findSynapse } from '../dev/servers/synapse-install.ts';

/** A suite needs a service when it imports that service's module, directly or not. */
const SERVICES = [
  { name: 'Synapse', find: findSynapse, module: 'dev/servers/synapse-install.ts' },
  { name: 'Gitea', find: findGitea, module: 'dev/servers/gitea-install.ts' },
  { name: 'PostgreSQL', find: findPostgres, module: 'dev/servers/postgres.ts' },
  { name: 'Chromium', find: findChromium, module: 'dev/servers/browser.ts' },
];

const RUNS = [
  { projects: ['unit', 'behaviour'], flags: [] },
  { projects: ['e2e'], flags: ['--runInBand'] },
];

/** These run on SQLite, and again as the `postgres` project. */
const ON_POSTGRES = /^test\/(behaviour|unit\/store)\//;

interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

/** `npm test`: runs the suites whose paths contain one of `patterns`, or all. Returns the exit code. */
export async function runSuites(patterns: string[]): Promise<number> {
  const suitesOf = (projects: string[]): string[] =>
    projects.flatMap(testFiles).filter((file) => patterns.length === 0 || patterns.some((pattern) => file.includes(pattern)));
  const all = suitesOf(RUNS.flatMap((run) => run.projects));
  if (all.length === 0) {
    console.error(`No suite's path contains ${patterns.join(' or ')}. For Jest's own flags, use \`npm run jest --\`.`);
    return 1;
  }

  const left = await withoutServices(all);
  const twice = all.filter((file) => ON_POSTGRES.test(file) && !left.has(file));
  const total: Tally = { passed: 0, failed: 0, skipped: 0 };
  const runs = RUNS.map((run) => ({ ...run, files: suitesOf(run.projects).filter((file) => !left.has(file)) }));
  if (twice.length > 0 && (await isFound(findPostgres))) runs.push({ projects: ['postgres'], flags: [], files: twice });
  else for (const file of twice) left.set(`${file}, a second time`, ['PostgreSQL']);
  for (const { projects, flags, files } of runs) {
    if (files.length === 0) continue;
    const tally = jest([...flags, '--selectProjects', ...projects, '--runTestsByPath', ...files]);
    for (const key of ['passed', 'failed', 'skipped'] as const) total[key] += tally[key];
  }

  const strict = process.env.CI === 'true';
  if (left.size > 0) console.log(`\nThese suites did not run${strict ? ', which is a failure with CI=true' : ''}:`);
  for (const [file, services] of left) console.log(`  ${file} (needs ${services.join(' and ')})`);
  console.log(`\n${total.passed} passed, ${total.failed} failed${total.skipped ? `, ${total.skipped} skipped` : ''}`);
  return total.failed > 0 || (strict && left.size > 0) ? 1 : 0;
}

function testFiles(project: string): string[] {
  const folder = packagePath('test', project);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names.filter((name) => name.endsWith('.test.ts')).map((name) => `test/${project}/${name}`);
}

/** Fetches the services that these suites need, and returns each suite that must go without, with what it lacks. */
async function withoutServices(files: string[]): Promise<Map<string, string[]>> {
  const imports = await importsOf(files);
  const left = new Map<string, string[]>();
  for (const { name, find, module } of SERVICES) {
    const users = files.filter((file) => imports.get(file)?.includes(module));
    if (users.length === 0 || (await isFound(find))) continue;
    for (const file of users) left.set(file, [...(left.get(file) ?? []), name]);
  }
  return left;
}

async function isFound(find: (say: Say) => Promise<unknown>): Promise<boolean> {
  try {
    await find(console.log);
    return true;
  } catch (error) {
    if (!(error instanceof Missing)) throw error;
    console.log(error.message);
    return false;
  }
}

async function importsOf(files: string[]): Promise<Map<string, string[]>> {
  const imports = new Map<string, string[]>();
  for (const file of files) {
    const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node', logLevel: 'silent' } as const;
    // A suite that does not bundle is left for Jest to report.
    const result = await build({
      ...options,
      entryPoints: [file],
      absWorkingDir: packagePath(),
      metafile: true,
      write: false,
    }).catch(() => undefined);
    imports.set(file, Object.keys(result?.metafile.inputs ?? {}));
  }
  return imports;
}

function jest(args: string[]): Tally {
  const report = packagePath('test-output', `jest-${process.pid}.json`);
  mkdirSync(packagePath('test-output'), { recursive: true });
  const { status } = spawnSync('npm', ['run', '-s', 'jest', '--', '--json', `--outputFile=${report}`, ...args], {
    cwd: packagePath(),
    stdio: 'inherit',
  });
  const counts = existsSync(report) ? JSON.parse(readFileSync(report, 'utf8')) : {};
  rmSync(report, { force: true });
  const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0, numRuntimeErrorTestSuites = 0 } = counts;
  const failed = Math.max(numFailedTests + numRuntimeErrorTestSuites, status === 0 ? 0 : 1);
  return { passed: numPassedTests, failed, skipped: numPendingTests };
}
