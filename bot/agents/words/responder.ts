import type { Catalog } from '../../../catalog/catalog.ts';
import type { App } from '../../../catalog/spec/spec.ts';
import { md } from '../../../core/markdown.ts';
import type { AgentTask, AgentTools, Certainty, Outcome, Responder } from '../../handlers/responder.ts';
import type { Moment } from './dates.ts';
import { nearestAnswer } from './nearest.ts';
import { type Entry, entriesOf } from './phrasebook.ts';
import { answered, isRefusal, openQuestion, type Question, settleAccounts } from './questions.ts';
import { type Call, promiseOf, runRecipe } from './run.ts';
import { type Choice, type Errand, understand } from './understand.ts';
import { wordsOf } from './words.ts';

export { readableList } from './readable.ts';

/** Saved at every stop, so that a rerun makes the same calls although other apps are connected by then. */
interface State {
  errands: Errand[];
  /** Set while the owner's next message is expected to answer it. */
  question?: Question;
  /** An answer has already failed to fit the question. */
  askedTwice?: boolean;
  /** The zone in which the request was read, where it waits for a sign-in before its first call. Pairing may bring another. */
  readIn?: string;
}

/** Answers requests from the phrases in the catalog's specs, with no model. */
export class WordsResponder implements Responder {
  readonly #catalog: Catalog;
  readonly #configured: readonly string[] | undefined;
  readonly #entries = new WeakMap<App['spec'], Entry[]>();

  /** `configured` holds the keys under `apps` in the configuration. Without it, the first app by label wins a tie. */
  constructor({ catalog, configured }: { catalog: Catalog; configured?: readonly string[] }) {
    this.#configured = configured;
    this.#catalog = catalog;
  }

  async run(task: AgentTask, saved: unknown, tools: AgentTools): Promise<Outcome> {
    const state = this.#restore(saved);
    const connected = await tools.connected();
    if (state && !state.question) {
      const apps = state.errands.flatMap(({ choices }) => choices.map(({ app }) => app));
      const anew = state.readIn && state.readIn !== task.timezone ? await this.#understand(task, apps, tools) : undefined;
      return this.#carryOut(anew ?? state.errands, task, connected, tools);
    }

    // One word after a question is its answer, even if it could pass for a request.
    const isAnswer = state && wordsOf(task.text).length === 1;
    const errands = isAnswer ? undefined : await this.#understand(task, connected, tools);
    if (errands) return this.#carryOut(errands, task, connected, tools, task.timezone);
    if (!state?.question) return this.#notUnderstood(task);

    const { question } = state;
    if (isRefusal(task.text)) return { kind: 'answer', markdown: "All right, I'll leave it.", private: question.private };
    const errand = answered(question, state.errands[question.errand] as Errand, task.text, this.#entryOf, task);
    if (errand) return this.#carryOut(state.errands.with(question.errand, errand), task, connected, tools);
    if (state.askedTwice) return this.#notUnderstood(task);
    const markdown = `I couldn't use that. ${question.markdown}\n\nOr say “never mind”.`;
    return { kind: 'answer', markdown, private: question.private, followUp: { ...state, askedTwice: true } satisfies State };
  }

  async isAnswer(task: AgentTask, _state: unknown, tools: AgentTools): Promise<boolean> {
    return wordsOf(task.text).length === 1 || !(await this.#understand(task, await tools.connected(), tools));
  }

  async certaintyOf(task: AgentTask, tools: AgentTools): Promise<Certainty> {
    const errands = await this.#understand(task, await tools.connected(), tools);
    if (!errands) return 'unknown';
    return errands.every(({ exact }) => exact) ? 'sure' : 'unsure';
  }

  #understand(task: AgentTask, connected: string[], tools: AgentTools): Promise<Errand[] | undefined> {
    return understand(task.text, { entries: this.#all(), moment: task, connected, configured: this.#configured, tools });
  }

  async #carryOut(errands: Errand[], moment: Moment, connected: string[], tools: AgentTools, readIn?: string): Promise<Outcome> {
    const choices = errands.flatMap((errand) => errand.choices);
    const apps = [...new Set(choices.map((choice) => this.#entryOf(choice).app))];
    const withheld = apps.map((app) => noteOn(app, connected)).find(Boolean);
    if (withheld) return { kind: 'answer', markdown: withheld, private: true };

    const missing = apps.map(({ name }) => name).filter((name) => !connected.includes(name));
    const question =
      openQuestion(errands, this.#entryOf, connected) ??
      (missing.length > 0 ? undefined : await settleAccounts(errands, this.#entryOf, tools));
    if (question) {
      return {
        kind: 'answer',
        markdown: question.markdown,
        private: question.private,
        followUp: { errands, question } satisfies State,
      };
    }
    const state: State = { errands };
    const promise = [...new Set(choices.map((choice) => promiseOf(this.#entryOf(choice), choice, moment)))].join(' and ');
    if (missing.length > 0) return { kind: 'needs_apps', apps: missing, promise, state: { ...state, readIn } satisfies State };

    let step = 0;
    const call: Call = (order) => tools.call({ step: step++, ...order });
    const parts: string[] = [];
    let failed = false;
    for (const choice of choices) {
      const entry = this.#entryOf(choice);
      if (failed && !entry.reads) {
        parts.push(md`Since that failed, I did not go on to ${promiseOf(entry, choice, moment)}.`);
        continue;
      }
      const ran = await runRecipe(entry, choice, moment, call);
      if (ran.kind === 'needs_apps') return { promise, ...ran, state };
      if (ran.kind === 'needs_approval') return { ...ran, state };
      failed ||= ran.kind === 'failed';
      parts.push(apps.length > 1 ? `${md`**${entry.app.spec.label}**`}\n\n${ran.markdown}` : ran.markdown);
    }
    const revealing = failed || errands.some((errand) => errand.choices.length > 1);
    return { kind: 'answer', markdown: parts.join('\n\n'), ...(revealing ? { private: true } : {}) };
  }

  /** The same whatever is connected, since a shared room may see it. */
  #notUnderstood(task: AgentTask): Outcome {
    const mentioned = this.#catalog.mentioned(task.text, []);
    const notes = mentioned.map((app) => noteOn(app, []));
    if (notes[0] && notes.every(Boolean))
      return { kind: 'answer', markdown: notes.join('\n\n'), private: true, notUnderstood: true };
    const names = mentioned.map(({ name }) => name);
    return { kind: 'answer', markdown: nearestAnswer(task.text, this.#all(), names, task), notUnderstood: true };
  }

  /** State is dropped if another agent wrote it, or its recipe has left the catalog. */
  #restore(saved: unknown): State | undefined {
    const state = structuredClone(saved) as Partial<State> | null | undefined;
    const intact = state?.errands?.every(({ choices }) => choices.every((choice) => this.#find(choice)));
    return intact ? (state as State) : undefined;
  }

  #all(): Entry[] {
    return this.#catalog.all().flatMap((app) => {
      const entries = this.#entries.get(app.spec) ?? entriesOf(app);
      this.#entries.set(app.spec, entries);
      return entries;
    });
  }

  #find(choice: Choice): Entry | undefined {
    return this.#all().find(({ app, id }) => app.name === choice.app && id === choice.recipe);
  }

  readonly #entryOf = (choice: Choice): Entry => this.#find(choice) as Entry;
}

/** Why the app gets no card, if it gets none. */
function noteOn({ name, spec }: App, connected: string[]): string | undefined {
  if (spec.coming_soon) return md`${spec.label} isn't available yet.`;
  if (spec.prefer_skill && !connected.includes(name)) return md`For ${spec.label}, use the ${spec.prefer_skill} skill.`;
  return undefined;
}
