import type { Action } from '../../../actions/action.ts';
import { brief } from '../../../actions/briefing.ts';
import type { ActionApp, OwnAccount } from '../../../actions/calls.ts';
import { paragraphs } from '../../../actions/layout.ts';
import type { Choice, Memory } from '../../../actions/memory.ts';
import { perform } from '../../../actions/perform.ts';
import { STEPS } from '../../../actions/run.ts';
import { isTime, itemIn, itemsIn } from '../../../actions/slots.ts';
import type { SaidTime } from '../../../actions/time/resolve.ts';
import type { Moment } from '../../../actions/time/span.ts';
import { md } from '../../../core/text/markdown.ts';
import type { AgentTools, Outcome, Watched } from '../../handlers/responder.ts';
import type { Plan, Question, Request } from './plan.ts';
import { type Lookup, openQuestion, questionOf, settleAccounts } from './questions.ts';
import { ruleQuestionOf, setUp } from './rules/set-up.ts';

/** More apps than answer any one request. */
const MOST_CHOICES = 50;

export interface Means {
  actions: readonly Action[];
  lookUp: Lookup;
  moment: Moment;
  accounts: readonly OwnAccount[];
  tools: AgentTools & Partial<Pick<Watched, 'tainted'>>;
}

/** Runs a plan's requests in turn, up to the first that needs the owner. */
export async function carryOut(given: Plan, means: Means): Promise<Outcome> {
  const { lookUp, moment, accounts, tools } = means;
  const plan: Plan = structuredClone({ ...given, question: undefined, askedTwice: undefined });
  const { requests, rule } = plan;
  if (plan.briefing) return briefNow(plan, means);
  const unsettled = rule && ruleQuestionOf(rule, moment);
  if (unsettled) return asking(plan, unsettled);
  for (const choice of requests.flatMap(({ choices }) => choices)) dateTimes(choice, lookUp(choice).action, moment);
  const due = requests.flatMap(({ choices, done, follows }) => (done || follows ? [] : choices));
  const held = (await tools.chat?.())?.holds;
  if (held?.includes('file')) for (const choice of due) takeChatFile(choice, lookUp(choice).action);
  const apps = [...new Set(due.map((choice) => lookUp(choice).offer.app))];
  const isConnected = (name: string): boolean => accounts.some(({ app }) => app === name);
  const withheld = apps.map((app) => noteOn(app, isConnected(app.name))).find(Boolean);
  if (withheld) return { kind: 'answer', markdown: withheld, private: true };

  const missing = apps.map(({ name }) => name).filter((name) => !isConnected(name));
  const question =
    openQuestion(requests, lookUp, accounts) ?? (missing.length > 0 ? undefined : settleAccounts(requests, lookUp, accounts));
  if (question) return asking(plan, question);
  const promises = due.map((choice) => (rule ? 'set that up' : lookUp(choice).action.promise(choice.values, moment)));
  const promise = [...new Set(promises)].join(' and ');
  if (missing.length > 0) return { kind: 'needs_apps', apps: missing, promise, state: plan };
  if (rule) {
    const set = await setUp(plan, rule, moment, tools);
    return 'about' in set ? asking(plan, set) : set;
  }

  for (const position of requests.keys()) {
    const stop = requests[position]?.done ? undefined : await runRequest(plan, position, means, apps.length > 1);
    plan.private ||= tools.tainted;
    if (!stop) continue;
    if ('about' in stop) return asking(plan, stop);
    // With other requests in the message, a "no" to this one is not the end.
    return stop.kind === 'needs_apps' ? { promise, ...stop, state: plan } : { ...stop, state: plan, goesOn: requests.length > 1 };
  }
  const isPrivate =
    plan.private || plan.recalled?.private || requests.some(({ done, choices }) => done?.failed || choices.length > 1);
  const markdown = requests.map(({ done }) => done?.markdown).join('\n\n');
  const files = requests.flatMap(({ done }) => done?.files ?? []);
  return {
    kind: 'answer',
    markdown,
    ...(files.length > 0 && { files }),
    lead: accountsUsed(requests, accounts),
    private: isPrivate || undefined,
    memory: memoryOf(plan, Boolean(isPrivate)),
  };
}

async function briefNow(plan: Plan, { tools, ...means }: Means): Promise<Outcome> {
  const briefing = await brief({ ...means, call: (order) => tools.call(order) });
  if (briefing.kind !== 'briefing') return { ...briefing, state: plan, goesOn: true };
  return { kind: 'answer', markdown: briefing.markdown, memory: briefing.memory, private: true };
}

/** Said where an app has several. */
function accountsUsed(requests: readonly Request[], accounts: readonly OwnAccount[]): string | undefined {
  const used = new Set(
    requests.flatMap(({ done }) => done?.choices ?? []).map(({ account, everywhere }) => !everywhere && account),
  );
  const named = accounts.filter(({ id, app }) => used.has(id) && accounts.some((other) => other.app === app && other.id !== id));
  return named.length > 0 ? `As ${[...new Set(named.map(({ label }) => label))].join(' and ')}:` : undefined;
}

/** For a request that came to nothing in an account which the owner did not name. */
function onlyIn(used: OwnAccount | undefined, all: readonly OwnAccount[]): string | undefined {
  const others = all.filter((each) => each !== used).map(({ label }) => label);
  return used && others.length > 0 ? md`I tried only ${used.label}, and not ${others.join(' or ')}.` : undefined;
}

/** A time counts from when it was said, however much later its request runs. */
function dateTimes({ values }: Choice, { slots }: Action, { sentAt }: Moment): void {
  for (const [name, slot] of Object.entries(slots)) {
    if (isTime(slot) && values[name]) values[name] = { at: sentAt, ...(values[name] as SaidTime) };
  }
}

/** A caption such as "save to Drive" need not say "this", where the action cannot do without a file. */
function takeChatFile({ values }: Choice, { slots }: Action): void {
  for (const [name, { wants, ask }] of Object.entries(slots)) {
    if (wants === 'file' && ask) values[name] ??= { source: 'this', chat: true };
  }
}

export function asking(plan: Plan, question: Question): Outcome {
  const isPrivate = question.private || plan.private || plan.recalled?.private;
  // Its numbers take the place of the last list's. A guess that is not taken up leaves "it" as it was.
  const focus = question.about === 'reading' ? plan.recalled?.focus : undefined;
  const memory = question.options.length > 0 ? { choices: [], items: [], focus, private: true } : undefined;
  return {
    kind: 'answer',
    memory,
    asks: question.options.length > 0 || undefined,
    markdown: question.markdown,
    private: Boolean(isPrivate),
    followUp: { ...plan, question } satisfies Plan,
  };
}

/** Gives the request its `done`, or returns why it cannot have one yet. */
async function runRequest(
  plan: Plan,
  position: number,
  { actions, lookUp, moment, accounts, tools }: Means,
  hasHeadings: boolean,
): Promise<Question | (Outcome & { kind: 'needs_apps' | 'needs_approval' }) | undefined> {
  const request = plan.requests[position] as Request;
  const earlier = plan.requests.slice(0, position).map(({ done }) => done);
  const done: NonNullable<Request['done']> = { markdown: '', items: [], choices: [] };
  const parts: string[] = [];
  for (const [index, choice] of choicesOf(request, earlier.at(-1)).flatMap(byAccount).entries()) {
    const { action, offer } = lookUp(choice);
    const promise = action.promise(choice.values, moment);
    if (action.effect === 'write' && earlier.some((each) => each?.failed)) {
      parts.push(md`Since that was not done, I did not go on to ${promise}.`);
      continue;
    }
    const own = accounts.filter(({ app }) => app === choice.app);
    const account = itemIn(choice.values)?.account ?? choice.account;
    const used = own.find(({ id, isDefault }) => (account ? id === account : isDefault));
    const firstStep = (position * MOST_CHOICES + index) * STEPS;
    const ran = await perform(action, offer, choice.values, {
      account,
      accounts,
      actions,
      chat: async (wants) => (await tools.chat?.())?.read(wants),
      everywhere: choice.everywhere && !itemIn(choice.values),
      moment,
      call: (order) => tools.call(order),
      files: tools.files,
      firstStep,
      firstNumber: 1 + numberedBefore(plan).length + (done.items?.length ?? 0),
      cursor: choice.cursor,
      careful: request.careful,
    });
    if (ran.kind === 'question') return questionOf(ran, position, index);
    if (ran.kind === 'needs_apps' || ran.kind === 'needs_approval') return ran;
    const heading = hasHeadings ? md`**${offer.app.spec.label}**\n\n` : '';
    const isEmpty =
      ran.kind === 'failed' ? !ran.cause : action.effect === 'read' && action.gives && ran.items.length === 0 && !ran.focus;
    const only = isEmpty && !choice.everywhere && !account ? onlyIn(used, own) : undefined;
    if (ran.kind === 'failed') {
      done.failed = true;
      parts.push(
        ran.cause === 'declined'
          ? md`I did not ${promise}, since it was not approved.`
          : paragraphs(heading + ran.markdown, only),
      );
      continue;
    }
    if (ran.undo) await tools.keepUndo?.(firstStep, ran.undo);
    plan.private ||= ran.private;
    plan.private ||= only !== undefined || undefined;
    parts.push(paragraphs(heading + ran.markdown, only));
    done.items?.push(...ran.items);
    if (ran.files) done.files = [...(done.files ?? []), ...ran.files];
    done.focus = ran.focus ?? done.focus;
    done.choices?.push({ ...choice, undo: undefined, account: used?.id, cursor: ran.cursor });
  }
  request.done = { ...done, markdown: parts.join('\n\n') || 'I did not go on with “it”, since that is not one thing.' };
  return undefined;
}

/** A request runs where its items are, and once for each account that they are in. */
function byAccount(choice: Choice): Choice[] {
  const items = itemsIn(choice.values);
  const [slot] = Object.entries(choice.values).find(([, value]) => Array.isArray(value) && itemIn({ value })) ?? [];
  const places = [...new Map(items.map((item) => [item.account, item])).values()];
  if (!slot) return [{ ...choice, app: items[0]?.app ?? choice.app }];
  return places.map(({ app, account }) => ({
    ...choice,
    app,
    values: { ...choice.values, [slot]: items.filter((item) => item.account === account) },
  }));
}

/** With "it" put in, where that is what the request before came to. */
function choicesOf({ choices, follows }: Request, before: Request['done']): Choice[] {
  if (!follows) return choices;
  const item = before?.focus ?? (before?.items?.length === 1 ? before.items[0] : undefined);
  if (!item) return [];
  return choices
    .filter(({ app, everywhere }) => everywhere || app === item.app)
    .map((choice) => ({
      ...choice,
      values: { ...choice.values, [follows]: Array.isArray(choice.values[follows]) ? [item] : item },
    }));
}

/** "More" goes on counting. Any other new list starts again at 1. */
function numberedBefore({ requests, recalled }: Plan): Memory['items'] {
  const goesOn = requests.some(({ choices }) => choices.some(({ cursor }) => cursor !== undefined));
  return [...(goesOn ? (recalled?.items ?? []) : []), ...requests.flatMap(({ done }) => done?.items ?? [])];
}

function memoryOf(plan: Plan, isPrivate: boolean): Memory {
  const { requests, recalled } = plan;
  const [items, last] = [numberedBefore(plan), requests.at(-1)?.done];
  const focus = last?.focus ?? (last?.items?.length === 1 ? last.items[0] : undefined);
  // After one item of a list has been looked at, the list's numbers and its "more" still hold.
  if (recalled && recalled.items.length > 0 && items.length === 0) return { ...recalled, focus, private: isPrivate };
  return { choices: requests.flatMap(({ done }) => done?.choices ?? []), items, focus, private: isPrivate };
}

/** Why the app gets no card, if it gets none. */
export function noteOn({ spec }: ActionApp, isConnected: boolean): string | undefined {
  if (spec.coming_soon) return md`${spec.label} isn't available yet.`;
  if (spec.prefer_skill && !isConnected) return md`For ${spec.label}, use the ${spec.prefer_skill} skill.`;
  return undefined;
}
