import { googleSamples } from '../../../dev/servers/google/samples.ts';
import { eachWithGoogle } from '../../support/apps.ts';

let ada;
eachWithGoogle(googleSamples, async (world) => {
  ada = world.ada;
  await ada.connects('gmail', { oauth: true });
});

test('lists the inbox', async () => {
  expect(await ada.asks('show my inbox')).toContain('Sample: your parcel is on its way');
});
