import MarkdownIt from 'markdown-it';
import type { ToolOrder, ToolResult } from '../../../../../actions/calls.ts';
import type { Memory } from '../../../../../actions/memory.ts';
import { WordsResponder } from '../../../../../bot/agents/words/responder.ts';
import type { Outcome } from '../../../../../bot/handlers/responder.ts';
import { Catalog, loadCatalog } from '../../../../../catalog/catalog.ts';
import { readSpec } from '../../../../../catalog/spec/read.ts';
import { toolsetOf } from '../../../../../catalog/toolset.ts';
import { DEFAULT_LIMITS } from '../../../../../core/limits.ts';

export const rules = { limits: DEFAULT_LIMITS, appDomains: [] };
export const shipped = (overrides = {}) => loadCatalog({ dirs: [], overrides, ...rules });

export function catalogOf(specs: Record<string, string>) {
  return new Catalog(
    Object.entries(specs).map(([name, source]) => ({ name, spec: readSpec(`hosts: [${name}.example]\n${source}`, rules) })),
  );
}

/** Wednesday, 10:00 in Berlin. */
export const NOW = Date.parse('2027-03-24T10:00:00+01:00');

const stored = <T>(value: T): T => value && JSON.parse(JSON.stringify(value));
const responders = new WeakMap<Catalog, WordsResponder>();

/** Talks to the responder as the bot does: a question's state goes with the next message, and the last answer is remembered. */
export class Owner {
  calls: Omit<ToolOrder, 'action'>[] = [];
  /** The same calls, with their cards. */
  orders: ToolOrder[] = [];
  sentAt = NOW;
  timezone = 'Europe/Berlin';
  /** Account labels by app. A label is its own id. */
  accounts: Record<string, string[]>;
  service: (order: ToolOrder) => ToolResult | Promise<ToolResult> = () => ({ kind: 'ok', data: [] });
  memory: Memory | undefined;
  undo: any;
  #catalog: Catalog;
  #agent: WordsResponder;
  #followUp: unknown;

  constructor(catalog: Catalog, connected: string[] = [], configured?: string[]) {
    this.#catalog = catalog;
    this.#agent = (!configured && responders.get(catalog)) || new WordsResponder({ catalog, configured });
    if (!configured) responders.set(catalog, this.#agent);
    this.accounts = Object.fromEntries(connected.map((app) => [app, ['ada']]));
  }

  async says(text: string, state = this.#followUp): Promise<Outcome & Record<string, any>> {
    [this.calls, this.orders, this.undo] = [[], [], undefined];
    const task = { id: 'task', text, sentAt: this.sentAt, timezone: this.timezone };
    const tools = {
      accounts: async () =>
        Object.entries(this.accounts).flatMap(([app, labels]) =>
          labels.map((label, index) => ({ app, id: label, label, isDefault: index === 0 })),
        ),
      recall: async () => stored(this.memory),
      hasActed: async () => false,
      keepUndo: async (_, undo) => {
        this.undo = undo;
      },
      namedApp: async (words: string) => {
        const app = this.#catalog.all().find(({ name }) => words.toLowerCase().includes(name));
        return app && { app, toolset: toolsetOf(app.spec, DEFAULT_LIMITS) };
      },
      call: async (order: ToolOrder): Promise<ToolResult> => {
        const { action, ...call } = order;
        this.calls.push(call);
        this.orders.push(order);
        return this.accounts[order.app] ? this.service(order) : { kind: 'needs_apps', apps: [order.app] };
      },
    };
    const saved = stored(state) ?? undefined;
    const isAsked = saved !== undefined && saved === Object(saved) && 'question' in Object(saved);
    const goesOn = !isAsked || (await this.#agent.isAnswer(task, saved, tools));
    const outcome = await this.#agent.run(task, goesOn ? saved : undefined, tools);
    this.#followUp = outcome.kind === 'answer' ? outcome.followUp : undefined;
    if (outcome.kind === 'answer' && outcome.memory) this.memory = outcome.memory;
    return outcome;
  }

  /** The answer as the lines of text that a client shows. */
  async reads(text: string) {
    return shown((await this.says(text)).markdown);
  }

  /** What the last write's card says. */
  get card() {
    const { summary, details = [] } = this.orders.findLast(({ action }) => action?.writing)?.action?.writing ?? {};
    return summary && [summary, ...details.map(({ name, value }) => `${name}: ${value}`)].join('\n');
  }
}

const markdownIt = new MarkdownIt({ html: true });
export const html = (markdown: string) => markdownIt.render(markdown);

export function shown(markdown: string) {
  const numbered = html(markdown).replace(/<ol(?: start="(\d+)")?>(.*?)<\/ol>/gs, (_, start = 1, list) =>
    list.replace(/<li>\s*/g, () => `${start++}. `),
  );
  return markdownIt.utils
    .unescapeAll(
      numbered
        .replaceAll('<li>', '- ')
        .replace(/<[^>]+>/g, '')
        .replaceAll('\\', '\\\\'),
    )
    .replace(/\n+/g, '\n')
    .trim();
}
