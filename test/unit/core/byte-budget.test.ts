import { setImmediate as turn } from 'node:timers/promises';
import { ByteBudget } from '../../../core/concurrency/byte-budget.ts';
import { gate } from '../../support/gate.ts';

function rig(total: number, each: number) {
  const budget = new ByteBudget({ total, each });
  const admitted: string[] = [];
  const claims = (owner: string, ...sizes: number[]) => {
    const done = gate();
    void budget.spend(owner, async (admit) => {
      const admitting = async () => {
        for (const bytes of sizes) await admit(bytes);
        admitted.push(owner);
      };
      await Promise.all([Promise.race([admitting(), done.opened]), done.opened]);
    });
    return async () => {
      done.open();
      await turn();
    };
  };
  return { admitted, claims };
}

test('an owner gets no more than a share, and all together no more than the whole', async () => {
  const { admitted, claims } = rig(30, 10);
  for (const owner of ['ada', 'ada', 'ada', 'bob', 'cy', 'cy', 'dee']) claims(owner, 5);
  claims('eve', 5);
  await turn();
  expect(admitted).toEqual(['ada', 'ada', 'bob', 'cy', 'cy', 'dee']);
});

test('an owner who comes late goes before the rest of a long queue', async () => {
  const { admitted, claims } = rig(10, 10);
  const [first] = Array.from({ length: 5 }, () => claims('ada', 10));
  const late = claims('bob', 99);
  await first();
  await late();
  expect(admitted).toEqual(['ada', 'bob', 'ada']);
});

test('work that ends while it waits, and a claim that grows, leave nothing held', async () => {
  const { admitted, claims } = rig(10, 10);
  const [holding, waiting] = [claims('ada', 2, 10), claims('bob', 10)];
  await waiting();
  await holding();
  claims('cy', 10);
  await turn();
  expect(admitted.at(-1)).toBe('cy');
});
