import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../../core/paths.ts';
import { Hand, refused } from '../behaviour/external/rig.ts';

// The behaviour tests of every command once more, with the built `connect-bot` as a process and its real exit code.

Hand.terminal = (args, env, stdin) =>
  new Promise((resolve) => {
    const child = execFile(process.execPath, [packagePath('dist/app/cli.js'), ...args], { env }, (_, printed) =>
      resolve({ code: child.exitCode!, printed }),
    );
    // A command that needs no input may have ended already.
    child.stdin!.on('error', () => {}).end(stdin);
  });

await import('../behaviour/external/commands.test.ts');
await import('../behaviour/external/card-commands.test.ts');

test('--help lists the commands and their flags', async () => {
  expect(await Hand.terminal(['--help'], {}, '')).toEqual({ code: 0, printed: expect.stringContaining('verify-account') });
  expect(await Hand.terminal(['card', '--help'], {}, '')).toEqual({
    code: 0,
    printed: expect.stringContaining('--reply-to <event>'),
  });
});

/** The source files and installed packages that come with a file of the bundle, before any `import()`. */
function loadedWith(file: string): string[] {
  const imports = readFileSync(file, 'utf8').match(/(?<=(?:^|[;}])import(?:[^"(;]*from)? ?")(?!node:)[^"]+/gm) ?? [];
  const { sources } = JSON.parse(readFileSync(`${file}.map`, 'utf8'));
  return [
    ...sources.map((source: string) => source.replace(/^(\.\.\/)+/, '')),
    ...imports.flatMap((name) => (name.startsWith('.') ? loadedWith(join(dirname(file), name)) : name)),
  ];
}

test('the program loads no package before it runs such a command, and the configuration only if it needs it', async () => {
  expect(new Set(loadedWith(packagePath('dist/app/cli.js')))).toEqual(
    new Set([
      'app/commands/client/bot-client.ts',
      'app/cli.ts',
      'app/commands/agent/client.ts',
      'app/commands/agent/table.ts',
      'core/refusal.ts',
    ]),
  );
  const { code, printed } = await Hand.terminal(['status', '--config', 'nowhere.yaml'], {}, '');
  expect({ code, json: JSON.parse(printed) }).toEqual(refused('not_signed_in', 'nowhere.yaml'));
});
