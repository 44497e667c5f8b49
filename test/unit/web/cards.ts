import { addCard, changeCard } from '../../../bot/state/cards.ts';
import { createLink } from '../../../connections/sign-in/links.ts';
import type { ApprovalCard, ConnectCard } from '../../../core/cards.ts';
import { randomId } from '../../../core/ids.ts';
import type { Site } from './rig.ts';

/** Puts a private card beside a room, as the bot does: a Connect card for Acme, unless another is given. */
export async function placeCard(bot: Site, owner: string, room: string, given?: ApprovalCard) {
  const { id: workspace } = await bot.workspace(owner);
  const id = randomId();
  await bot.store.write(async (tx) => {
    const link = await createLink(tx, { workspace, purpose: 'connect', apps: [{ name: 'acme' }], wait: id });
    const apps = [{ name: 'acme', label: 'Acme', glyph: '🧰' }];
    const card: ConnectCard = {
      kind: 'connect',
      mode: 'connect',
      apps,
      link,
      promise: 'list your widgets',
      status: 'waiting',
      lines: [],
    };
    await addCard(tx, { id, owner, room, task: null, origin: undefined, card: given ?? card }, undefined);
  });
  return { id, end: () => bot.store.write((tx) => changeCard(tx, id, { status: 'connected', line: 'Answered in our DM.' })) };
}
