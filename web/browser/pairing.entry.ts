import type { PairingState } from '../pairing.ts';
import { copy, enableCopyButtons } from './copy.ts';
import { all, one } from './dom.ts';
import { pause, post } from './post.ts';

async function wait(): Promise<void> {
  const browser = { code: one('#code').textContent, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  for (;;) {
    const state = await post<PairingState>('/pairing/wait', browser).catch(pause);
    if (state === 'over') return location.reload();
    if (state === 'no_cookie') break;
  }
  one('#waiting').hidden = true;
  one('#no-cookie').hidden = false;
}

for (const button of all('#to-chat')) {
  button.addEventListener('click', async () => {
    // Where no app takes the address, the page stays, and says what is left to do.
    if (await copy(one('#code'))) one('#waiting').textContent = 'Copied. Paste it in your chat with the bot';
  });
}
enableCopyButtons();
void wait();
