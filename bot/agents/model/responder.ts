import type { Catalog } from '../../../catalog/catalog.ts';
import { hasWritten } from '../../../connections/gate/journal.ts';
import { bodiesOf } from '../../../core/text/bodies.ts';
import { md } from '../../../core/text/markdown.ts';
import type { Outcome, Responder } from '../../handlers/responder.ts';
import type { Turn } from '../../handlers/turn.ts';
import { whileTyping } from '../../outbox/typing.ts';
import { reachOfModelAnswer } from '../../privacy/model-answer.ts';
import type { Plan } from '../words/plan.ts';
import type { WordsResponder } from '../words/responder.ts';
import { addressesIn, addressesShown, disarmed, linkStemsOf } from './guards/addresses.ts';
import { merged, type Sources, sourceOf, wordsIn } from './guards/exfiltration.ts';
import { emptyLedger } from './guards/ledger.ts';
import { briefingFor } from './prompt/briefing.ts';
import { keepSources, recall } from './prompt/memory.ts';
import { mayTalk, talk } from './talk.ts';
import { type Progress, WatchedModelTools } from './tools.ts';
import type { Model } from './types.ts';
import { type Asking, answerInOutage, answerWithWords, needsNoModel } from './without-model.ts';

/** `load` gives the model. It is called only where jobs run, since the AI SDK is large. `words` answers what needs no model. */
export function modelResponder(load: () => Promise<Model>, words: WordsResponder): Responder {
  let model: Model;
  return {
    async start(): Promise<void> {
      model = await load();
    },
    stop: () => model?.stop(),
    async run(task, state, tools, turn): Promise<Outcome> {
      const asking = { task, state, tools, turn };
      return (await needsNoModel(words, asking)) ? answerWithWords(words, asking) : runModel(model, words, asking);
    },
    // "No, Friday" makes the card's action a plan of the words responder's, and the model is not asked again.
    async corrected(task, state, tools): Promise<unknown> {
      const { waiting, ledger } = (state ?? {}) as Partial<Progress>;
      return (
        waiting && words.corrected(task, { requests: [{ choices: [waiting] }], private: ledger?.tainted } satisfies Plan, tools)
      );
    },
    // What the model began before a pin is the model's to finish, once it is confirmed.
    certaintyOf: async (task, tools, state) =>
      !Object(state).ledger && (await words.certaintyOf(task, tools, state)) === 'sure' ? 'sure' : 'unsure',
    talk: async (context, task) => (mayTalk(context, task) ? talk(context, model, task) : undefined),
  };
}

/** Has the model work on an owner's request, and judges what it says by what it was shown. */
async function runModel(model: Model, words: WordsResponder, asking: Asking): Promise<Outcome> {
  const { task: asked, tools: watch, turn } = asking;
  const { context, task } = turn;
  // The state of a follow-up is empty, and one that another kind of agent left is of no use.
  const saved = asking.state as Partial<Progress> | undefined;
  const ledger = saved?.ledger ?? emptyLedger();
  const items = saved?.items ?? { recalled: await watch.recall(), own: [], lines: {}, choices: [] };
  const memory = await recall(context.store.db, task);
  const briefing = { ...(await briefingFor(turn, asked.text, memory, items.recalled)), chat: (await watch.chat?.())?.holds };
  ledger.tainted ||= watch.tainted || !briefing.shared;
  ledger.sources = merged(ledger.sources, ...memory.map(({ sources }) => sources));
  const tools = new WatchedModelTools(
    turn,
    asked,
    briefing,
    { ledger, items, files: saved?.files, model: saved?.model },
    model.resultCharacters,
  );

  const conclusion = await whileTyping(context.store, task, () => model.work(asked, saved?.model, tools));
  watch.tainted = ledger.tainted;
  // After a write or a card, a second reading of the request could do the same thing again.
  if (conclusion.kind === 'stopped' && conclusion.outage && !(await watch.hasActed()))
    return answerInOutage(words, asking, conclusion.outage);
  Object.assign(watch, tools.demand);
  if (conclusion.kind === 'answer') return answerOf(turn, tools, conclusion.markdown);
  if (conclusion.kind !== 'stopped') return { ...conclusion, state: tools.progress };
  const earlier = (await hasWritten(context.store.db, task.id)) ? ' What I had already done for this request stands.' : '';
  await turn.write((tx) => keepSources(tx, task.id, []));
  return { kind: 'answer', markdown: md`${conclusion.reason}${earlier}`, private: true };
}

async function answerOf({ context, task, write }: Turn, tools: WatchedModelTools, written: string): Promise<Outcome> {
  const { briefing, ownersWords, progress } = tools;
  const { ledger } = progress;
  const remembered = briefing.memory.flatMap(({ other, answer }) => (other ? [] : addressesShown(answer)));
  const { catalog } = context;
  const made = addressesShown(written).filter((address) => isMadeFromAnId(catalog, ledger.sources, address));
  const known = [...ledger.addresses, ...made, ...ownersWords.flatMap(addressesIn), ...remembered];
  const markdown = ledger.sources.length > 0 ? disarmed(written, known) : written;
  const answer = bodiesOf(markdown).body;

  const askedOfApp = briefing.apps.length > 0;
  const aboutApps = askedOfApp || ledger.usedOwnTools || catalog.mentioned(answer, []).length > 0;
  const reach = briefing.shared ? reachOfModelAnswer({ ...ledger, askedOfApp, aboutApps, answer }) : 'private';

  // Only the words that the answer repeats are kept, for only those can come back in a later request.
  const said = new Set(wordsIn(answer));
  const sources: Sources = ledger.sources.map(([source, words]) => [source, words.filter((word) => said.has(word))]);
  await write((tx) => keepSources(tx, task.id, sources));
  // A "yes" then goes to the model.
  const isQuestion = /[?？؟]\W{0,4}$/u.test(answer);
  return {
    kind: 'answer',
    markdown,
    private: reach !== 'public',
    unseen: reach === 'unseen',
    asks: isQuestion,
    files: progress.files,
    memory: tools.items.memoryOf(answer),
  };
}

/** Whether the address is one that an app's recipes would make, and ends in nothing but that service's own words. */
function isMadeFromAnId(catalog: Catalog, sources: Sources, address: string): boolean {
  return sources.some(([source, words]) =>
    catalog
      .all()
      .filter(({ name }) => sourceOf(catalog, name) === source)
      .flatMap(({ spec }) => linkStemsOf(spec))
      .some((stem) => address.startsWith(stem) && wordsIn(address.slice(stem.length)).every((word) => words.includes(word))),
  );
}
