import type { ActionApp } from '../../../actions/calls.ts';
import { findChosen } from '../../../actions/perform-choice.ts';
import { undoAction } from '../../../actions/undo.ts';
import type { Catalog } from '../../../catalog/catalog.ts';
import type { AgentTask, AgentTools, Certainty, Outcome, Responder } from '../../handlers/responder.ts';
import { smallTalkOf } from '../../intake/small-talk.ts';
import { asking, carryOut, noteOn } from './carry-out.ts';
import { NO_ITEM } from './doubts.ts';
import { changedValues } from './follow-ups.ts';
import { knownIn } from './known.ts';
import { lacksOnlyAnItem, nearestAnswer } from './nearest.ts';
import { findOperation } from './operations.ts';
import { ownVerdictOf, pointsAtItem, type Scope, verdictBy, WHICH_MESSAGE } from './own-verdict.ts';
import type { Plan, Question, Verdict } from './plan.ts';
import { answered, isRefusal, type Lookup, numbered, picked } from './questions.ts';
import { Heard } from './reader/heard.ts';
import { OPENS_A_READ } from './reader/lexicon.ts';
import { isRecipe } from './rules/rule-verdict.ts';
import { ruleAnswered, ruleCorrected } from './rules/set-up.ts';
import { sentenceIn, understand } from './understand.ts';
import { isUndo, undoVerdict } from './undo.ts';

const CHANGED =
  'What I can do in that app has changed since you asked, so I went no further. Please check what was done, and ask again.';

/** Answers requests with the catalog's actions, and with no model. */
export class WordsResponder implements Responder {
  readonly #catalog: Catalog;
  readonly #configured: readonly string[] | undefined;

  /** `configured` holds the keys under `apps` in the configuration. Without it, the first app by label wins a tie. */
  constructor({ catalog, configured }: { catalog: Catalog; configured?: readonly string[] }) {
    this.#configured = configured;
    this.#catalog = catalog;
  }

  async run(task: AgentTask, saved: unknown, tools: AgentTools): Promise<Outcome> {
    const scope = await this.#scopeOf(task, tools);
    const plan = planIn(saved, scope);
    if (!plan && saved !== undefined && (await tools.hasActed())) return { kind: 'answer', markdown: CHANGED, private: true };
    if (plan && !plan.question) return this.#carryOut(plan, scope);
    if (!plan?.question) return this.#act(await this.#verdictOf(scope), scope);

    const { question } = plan;
    if (isRefusal(scope.sentence)) return { kind: 'answer', markdown: "All right, I'll leave it.", private: question.private };
    const next = this.#isNewRequest(question, scope) ? undefined : withAnswer(plan, question, scope);
    if (next) return this.#carryOut(next, scope);
    const verdict = await this.#verdictOf(scope);
    if (verdict.kind === 'sure' || verdict.kind === 'missing' || plan.askedTwice) return this.#act(verdict, scope);
    const markdown = `I couldn't use that. ${question.markdown}\n\nOr say “never mind”.`;
    return { kind: 'answer', markdown, private: question.private, followUp: { ...plan, askedTwice: true } satisfies Plan };
  }

  async isAnswer(task: AgentTask, saved: unknown, tools: AgentTools): Promise<boolean> {
    const scope = await this.#scopeOf(task, tools);
    const plan = planIn(saved, scope);
    if (!plan?.question || this.#isNewRequest(plan.question, scope)) return false;
    if (isRefusal(scope.sentence) || withAnswer(plan, plan.question, scope)) return true;
    // A guess that was not taken up holds nothing up.
    if (plan.question.about === 'reading' || smallTalkOf(task.text)) return false;
    return understand(scope.sentence, scope.hearing).kind === 'unknown';
  }

  async corrected(task: AgentTask, saved: unknown, tools: AgentTools): Promise<Plan | undefined> {
    const scope = await this.#scopeOf(task, tools);
    const plan = planIn(saved, scope);
    const position = plan?.requests.findIndex(({ done }) => !done) ?? -1;
    const request = plan?.requests[position];
    const [choice, other] = request?.choices ?? [];
    const action = choice && !other && scope.find(choice)?.action;
    const retimed = plan && ruleCorrected(plan, scope.sentence, task.sentAt, action ? Object.values(action.slots) : []);
    if (retimed) return retimed;
    const values = action && changedValues(scope.sentence, scope.hearing, action, choice.values, 'correction');
    if (!plan || !values) return undefined;
    // What was pointed at would outrank a new name or day.
    const pointers = Object.entries(action.slots).filter(([, { type }]) => type === 'item' && action.slots.when);
    const own = { ...values, ...Object.fromEntries(pointers.map(([name]) => [name, undefined])) };
    return {
      ...plan,
      requests: plan.requests.with(position, { ...request, careful: true, choices: [{ ...choice, values: own }] }),
    };
  }

  async certaintyOf(task: AgentTask, tools: AgentTools, saved?: unknown): Promise<Certainty> {
    const scope = await this.#scopeOf(task, tools);
    const verdict = planIn(saved, scope)?.question ? undefined : await this.#verdictOf(scope);
    if (verdict?.kind === 'unknown') return 'unknown';
    return verdict?.kind === 'sure' && !verdict.plan.recalled && !verdict.plan.rule ? 'sure' : 'unsure';
  }

  async hasRecipeFor(task: AgentTask, tools: AgentTools): Promise<boolean> {
    const { sentence, hearing } = await this.#scopeOf(task, tools);
    return isRecipe(understand(sentence, hearing), hearing);
  }

  /** Whether a model could add nothing: the request is `whole` in itself, or a `follow-up` on the last answer. */
  async graspOf(task: AgentTask, tools: AgentTools): Promise<'whole' | 'follow-up' | undefined> {
    const scope = await this.#scopeOf(task, tools);
    if (isUndo(scope.sentence)) return 'whole';
    const verdict = await verdictBy(ownVerdictOf, scope);
    if (verdict.kind === 'reply')
      return verdict.memory || verdict === WHICH_MESSAGE || scope.hearing.memory?.choices.length ? 'follow-up' : undefined;
    if (verdict.kind !== 'sure' || verdict.plan.partial) return undefined;
    return verdict.plan.recalled ? 'follow-up' : 'whole';
  }

  #verdictOf(scope: Scope): Promise<Verdict> {
    if (isUndo(scope.sentence)) return undoVerdict(scope.tools, (name) => this.#appNamed(name).spec.label);
    return verdictBy((each) => this.#withOperations(each), scope);
  }

  /** Where no action is sure, the operations of an app that the message names are searched too. */
  async #withOperations(scope: Scope): Promise<Verdict> {
    const { sentence, hearing, tools } = scope;
    const verdict = ownVerdictOf(scope);
    if (verdict.kind !== 'unknown' && !('options' in verdict)) return verdict;
    const named = await tools.namedApp(sentence.text);
    if (!named || named.app.spec.coming_soon || named.app.spec.prefer_skill) return verdict;
    // "Archive invoice 3 in Acme" is about Acme, though mail has the verb too. An app's own actions know it better than a search.
    const options =
      'options' in verdict ? verdict.options.flatMap(({ requests }) => requests.flatMap(({ choices }) => choices)) : [];
    if (verdict.kind !== 'unknown' && (named.app.spec.adapter || options.some(({ app }) => app === named.app.name)))
      return verdict;
    // Some services tell only those who have signed in what they can do.
    if (!named.toolset) return verdict.kind === 'unknown' ? { kind: 'connect', app: named.app.name } : verdict;
    const found = findOperation(sentence, { ...named, toolset: named.toolset }, hearing);
    return found.kind === 'unknown' ? verdict : found;
  }

  async #act(verdict: Verdict, scope: Scope): Promise<Outcome> {
    switch (verdict.kind) {
      case 'sure':
      case 'missing':
        return this.#carryOut(verdict.plan, scope);
      case 'reply':
        return {
          kind: 'answer',
          markdown: verdict.markdown,
          private: true,
          memory: verdict.memory,
          notUnderstood: !verdict.memory && !verdict.isFinal,
        };
      case 'connect':
        return { kind: 'needs_apps', apps: [verdict.app], promise: 'see what it can do about that' };
      case 'unknown':
        return this.#notUnderstood(scope);
      default: {
        const { lead, options, recalled } = verdict;
        if (options.length === 0) return { kind: 'answer', markdown: lead, notUnderstood: true };
        const question: Question = { about: 'reading', options, markdown: lead + numbered(options), private: true };
        return { ...asking({ requests: [], recalled }, question), notUnderstood: true } as Outcome;
      }
    }
  }

  /** An answer that is also a request is a request only if it is worded as one: "Meeting tomorrow" is a subject. */
  #isNewRequest(question: Question, { sentence, hearing }: Scope): boolean {
    if ((question.about !== 'value' && question.about !== 'rule') || sentence.to - sentence.from < 2) return false;
    const verdict = understand(sentence, hearing);
    if (verdict.kind !== 'sure' && verdict.kind !== 'missing') return false;
    const [first] = verdict.plan.requests.flatMap(({ choices }) => choices);
    const action = hearing.actions.find(({ id }) => id === first?.action);
    // "Email Kim" is a thing to be reminded of.
    const isOrder =
      action?.effect === 'write' &&
      !verdict.plan.requests[0]?.careful &&
      !(question.about === 'rule' && question.slot === 'text');
    return isOrder || OPENS_A_READ.has(sentence.words[sentence.from]?.key ?? '') || action?.literal === true;
  }

  #carryOut(plan: Plan, { hearing: { actions, moment, accounts }, tools, find }: Scope): Promise<Outcome> {
    return carryOut(plan, { actions, lookUp: find as Lookup, moment, accounts, tools });
  }

  /** The same whatever is connected, since a shared room may see it. */
  #notUnderstood({ sentence, hearing }: Scope): Outcome {
    const mentioned = this.#catalog.mentioned(sentence.text, []);
    const notes = mentioned.map((app) => noteOn(app, false));
    if (notes[0] && notes.every(Boolean))
      return { kind: 'answer', markdown: notes.join('\n\n'), private: true, notUnderstood: true };
    if (lacksOnlyAnItem(sentence, hearing)) return { kind: 'answer', markdown: NO_ITEM, notUnderstood: true };
    const heard = new Heard(sentence, { ...hearing, pointing: () => [] });
    return {
      kind: 'answer',
      markdown: nearestAnswer(
        heard,
        hearing.actions,
        mentioned.map(({ name }) => name),
      ),
      notUnderstood: true,
    };
  }

  /** An owner's own connection is in no catalog. */
  #appNamed(name: string): ActionApp {
    return this.#catalog.get(name) ?? { name, spec: { label: name } };
  }

  async #scopeOf(task: AgentTask, tools: AgentTools): Promise<Scope> {
    const [accounts, memory] = [await tools.accounts(), await tools.recall()];
    const hearing = {
      ...knownIn(this.#catalog),
      moment: task,
      accounts,
      memory,
      chat: (await tools.chat?.())?.holds,
      configured: this.#configured,
    };
    const find: Scope['find'] = (choice) => {
      const actions = choice.undo ? [undoAction(this.#appNamed(choice.app), choice.undo)] : hearing.actions;
      return findChosen(actions, choice);
    };
    return { sentence: sentenceIn(task.text, hearing.vocabulary), hearing, tools, find };
  }
}

/** Nothing, if another responder saved it or one of its actions has left the catalog. */
function planIn(saved: unknown, { find }: Scope): Plan | undefined {
  const plan = saved as Partial<Plan> | null | undefined;
  const options = plan?.question?.about === 'reading' ? plan.question.options.flatMap(({ requests }) => requests) : [];
  return plan?.requests && [...plan.requests, ...options].every(({ choices }) => choices.every(find))
    ? (plan as Plan)
    : undefined;
}

function withAnswer(plan: Plan, question: Question, { sentence, hearing, find }: Scope): Plan | undefined {
  if (question.about === 'reading') {
    const { requests, rule } = picked(sentence, question.options, false) ?? {};
    return requests && { requests, rule, recalled: pointsAtItem(requests) ? plan.recalled : undefined };
  }
  if (question.about === 'rule') {
    const rule = plan.rule && ruleAnswered(plan.rule, question, sentence, hearing.moment.sentAt);
    return rule && { ...plan, rule };
  }
  const asked = plan.requests[question.request];
  const request = asked && answered(question, asked, sentence, find as Lookup, hearing);
  return request && { ...plan, requests: plan.requests.with(question.request, request) };
}
