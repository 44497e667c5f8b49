import { diarySpecs, servesDiary } from './diary.ts';
import { call, use } from './endpoint.ts';
import { eachWithAModel } from './scene.ts';

let world, model, ada, dm, diary;
eachWithAModel('openai-compatible', (each, scripted) => {
  [world, model, ada, dm] = [each, scripted, each.ada, each.ada.dm];
});
beforeEach(async () => {
  await world.restart({ specs: diarySpecs });
  diary = servesDiary(world);
  await ada.connects('diary');
});

const TOMORROW = 'what’s on my calendar tomorrow';

describe('no model is asked', () => {
  afterEach(() => expect(model.asked).toEqual([]));

  test('for a sure request, or for what follows its list', async () => {
    expect(await ada.asks(TOMORROW)).toMatch(/^2\. .*Budget review/m);
    expect(await ada.asks('2')).toMatch(/^Budget review.*Guests/s);
    expect(await ada.asks('more')).toContain('no more');
    expect(await ada.asks('and Friday?')).toContain('Fri 15 Jan');
  });

  test('for a request that goes on after a sign-in and a restart', async () => {
    const request = await ada.says('list my widgets');
    await world.restart();
    await ada.signsIn('acme');
    expect(dm.answersTo(request)).toEqual([expect.stringContaining('secret acme data')]);
  });

  test('for the correction of a card', async () => {
    await ada.says('add lunch to my calendar tomorrow at 1pm');
    await ada.says('no, Friday');
    await ada.says('yes');
    expect(dm.last.content.body).toMatch(/^Added lunch.*Fri 15 Jan/i);
  });

  test('for the answer to a question', async () => {
    await ada.says('add lunch to my calendar yesterday at 1pm');
    expect(dm.last.content.body).toContain('has passed');
    await ada.says('Friday');
    expect(dm.last.content.body).toMatch(/Add an event.*Fri 15 Jan/s);
  });
});

test.each([
  ['lacks a value', 'add lunch to my calendar'],
  ['has other readings', 'when is the moon landing'],
  ['asks for what no action does', 'remind me about the budget review'],
  ['is understood in part', `${TOMORROW} and order a pizza`],
  ['is not understood', 'tell me a riddle'],
  ['points at no list', '2'],
])('a request that %s goes to the model, and nothing else runs', async (_, text) => {
  world.service.seen.length = 0;
  model.will('Mine.');
  expect(await ada.asks(text)).toBe('Mine.');
  expect(world.service.seen).toEqual([]);
});

test('after the model’s own question, what looks like a follow-up answers that', async () => {
  model.will(use('calendar_list', { when: 'Friday' }), 'Friday is free. Which day shall I book?', 'Booked.');
  await ada.says('find me a quiet day to paint');
  expect(await ada.asks('tomorrow')).toBe('Booked.');
});

describe('the model remembers what was answered without it', () => {
  beforeEach(() => ada.says(TOMORROW));

  test('and can point at its items, whose numbers hold afterwards', async () => {
    model.will(use('calendar_find', { item: 2 }), 'It is about money.');
    await ada.says('summarise the second one');
    expect(model.last.said[1]).toMatch(/^2\. .*Budget review/m);
    expect(model.last.results[0]).toContain('Budget review');
    expect(await ada.asks('3')).toMatch(/^Yoga/);
  });

  test('and may give that service its own words back', async () => {
    model.will(use('calendar_find', { name: 'Budget review' }), 'Found.');
    expect(await ada.asks('summarise the one about money')).toBe('Found.');
  });

  test('but cannot pass them on to another', async () => {
    await ada.connects('acme', { levels: { reads: 'allow', writes: 'allow' } });
    model.will(call('acme_create', { body: { name: 'Dentist' } }));
    await ada.says('summarise the first one');
    expect(dm.last.content.body).toContain('words that you didn’t write');
  });
});

describe('when the model is down', () => {
  const LINE = 'The model is down (agent.model.api_key was turned down), so I read this without it.';
  beforeEach(() => model.will({ status: 401 }));

  test('the owner gets the other reading, whose question needs no model either', async () => {
    expect(await ada.asks('add lunch to my calendar')).toBe(`${LINE}\n\nWhen is it? Say, tomorrow at 3pm.`);
    await ada.says('Friday at 1pm');
    await ada.says('yes');
    expect(diary.writes).toEqual(['POST lunch']);
  });

  test('a reading that needs a card has the line beside it', async () => {
    await ada.says('list my widgets and order a pizza');
    expect(dm.texts).toContain(LINE);
    expect(dm.last.content.body).toContain('I can’t see Acme yet');
  });

  test('reads that it had made are no obstacle', async () => {
    model.script.unshift(use('calendar_list', {}));
    expect(await ada.asks(`${TOMORROW} and order a pizza`)).toMatch(/^The model is down.*Yoga.*Not done: “order a pizza”/s);
  });

  test('after a write, the request is not read a second time', async () => {
    model.script.unshift(use('calendar_create', { title: 'lunch', when: 'Friday at 1pm' }));
    const request = await ada.says('add lunch to my calendar');
    await ada.says('yes');
    expect(dm.answersTo(request)).toEqual([expect.stringMatching(/^The model’s provider turned down.*stands/)]);
  });
});
