import { spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../core/paths.ts';
import { aptInstall, cachePath, install, isRootOnDebian, Missing, onPath, type Say } from './machine.ts';

interface SynapseProgram {
  command: string[];
  /** The folder that the command sees as `/`, when it runs in a chroot. */
  root?: string;
}

const MODULE = ['-m', 'synapse.app.homeserver'];
const ADVICE = 'Install Synapse so that `synapse_homeserver` is on PATH, for example with `pipx install matrix-synapse`.';

/** Synapse from the machine, else from the cache, installing it there if need be. Never raises privileges. */
export async function findSynapse(say: Say = () => {}): Promise<SynapseProgram> {
  const installed = onPath('synapse_homeserver');
  if (installed) return { command: [installed] };
  const python = onPath('python3');
  if (python && spawnSync(python, ['-c', 'import synapse.app']).status === 0) return { command: [python, ...MODULE] };
  if (isRootOnDebian()) return fromDebian(say);
  if (python) return fromVenv(python, say);
  throw new Missing(`Synapse is not on this machine, and there is no python3 to install it with. ${ADVICE}`);
}

async function fromDebian(say: Say): Promise<SynapseProgram> {
  const root = cachePath('synapse-debian');
  if (!existsSync(root)) {
    if (!existsSync('/usr/sbin/debootstrap')) await aptInstall(ADVICE, 'debootstrap', say);
    say(`Installing Synapse from Debian into ${root} (once: a minute or two, 700 MB).`);
    await install(ADVICE, 'sh', packagePath('dev/servers/install-synapse.sh'), root);
  }
  return { command: ['/usr/sbin/chroot', root, '/usr/bin/python3', ...MODULE], root };
}

async function fromVenv(python: string, say: Say): Promise<SynapseProgram> {
  const venv = cachePath('synapse-venv');
  // A virtual environment cannot be moved into place, so a mark tells a whole one from one that was cut short.
  const whole = join(venv, 'installed');
  if (!existsSync(whole)) {
    say(`Installing Synapse from its Python package into ${venv} (once).`);
    await install(ADVICE, python, '-m', 'venv', '--clear', venv);
    await install(ADVICE, join(venv, 'bin/python'), '-m', 'pip', 'install', 'matrix-synapse');
    writeFileSync(whole, '');
  }
  return { command: [join(venv, 'bin/python'), ...MODULE] };
}
