import { type Browser, chromium } from 'playwright-core';
import { aptInstall, isRootOnDebian, Missing, onPath, type Say } from './machine.ts';

const ADVICE = 'Install Chromium or Chrome so that it is on PATH, or set CHROMIUM to its program.';

export async function findChromium(say: Say = () => {}): Promise<string> {
  const find = (): string | undefined =>
    process.env.CHROMIUM || onPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');
  if (!find() && isRootOnDebian()) await aptInstall(ADVICE, 'chromium', say);
  const program = find();
  if (!program) throw new Missing(`Chromium is not on this machine. ${ADVICE}`);
  return program;
}

/** A headless Chromium that can reach loopback alone. */
export async function startBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: await findChromium(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'],
  });
}
