import { existsSync } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cachePath, install, Missing, onPath, type Say } from './machine.ts';

const ADVICE = 'Put `gitea` on PATH, or `micromamba`, which then fetches it from conda-forge.';

/** Gitea from the machine, else from the cache, installing it there if need be. */
export async function findGitea(say: Say = () => {}): Promise<string> {
  if (!onPath('git')) throw new Missing('Gitea needs git, which is not on PATH. Install git.');
  const program = onPath('gitea') ?? cachePath('gitea');
  if (existsSync(program)) return program;
  const micromamba = onPath('micromamba');
  if (!micromamba) throw new Missing(`Gitea is not on this machine. ${ADVICE}`);

  say(`Installing Gitea from conda-forge as ${program} (once: 110 MB).`);
  const draft = await mkdtemp(`${program}-`);
  try {
    const prefix = join(draft, 'env');
    await install(
      ADVICE,
      micromamba,
      'create',
      '-y',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      '--no-deps',
      'gitea',
    );
    await rename(join(prefix, 'bin/gitea'), program);
    return program;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
