import MarkdownIt from 'markdown-it';
import { WordsResponder } from '../../../../../bot/agents/words/responder.ts';
import type { Outcome, ToolOrder, ToolResult } from '../../../../../bot/handlers/responder.ts';
import { Catalog, loadCatalog } from '../../../../../catalog/catalog.ts';
import { readSpec } from '../../../../../catalog/spec/read.ts';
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

/** Talks to the agent as the bot does: the state of a question goes with the next message. */
export class Owner {
  calls: ToolOrder[] = [];
  sentAt = NOW;
  timezone = 'Europe/Berlin';
  /** Account labels by app. A label is its own id. */
  accounts: Record<string, string[]>;
  service: (order: ToolOrder) => ToolResult | Promise<ToolResult> = () => ({ kind: 'ok', data: [] });
  #agent: WordsResponder;
  #followUp: unknown;

  constructor(catalog: Catalog, connected: string[] = [], configured?: string[]) {
    this.#agent = new WordsResponder({ catalog, configured });
    this.accounts = Object.fromEntries(connected.map((app) => [app, ['ada']]));
  }

  async says(text: string, state = this.#followUp): Promise<Outcome & Record<string, any>> {
    this.calls = [];
    const task = { id: 'task', text, sentAt: this.sentAt, timezone: this.timezone };
    const outcome = await this.#agent.run(task, state && JSON.parse(JSON.stringify(state)), {
      connected: async () => Object.keys(this.accounts),
      accounts: async (app) => (this.accounts[app] ?? []).map((label, index) => ({ id: label, label, isDefault: index === 0 })),
      call: async (order) => {
        this.calls.push(order);
        return this.accounts[order.app] ? this.service(order) : { kind: 'needs_apps', apps: [order.app] };
      },
    });
    this.#followUp = outcome.kind === 'answer' ? outcome.followUp : undefined;
    return outcome;
  }

  /** The answer as the lines of text that a client shows. */
  async reads(text: string) {
    return shown((await this.says(text)).markdown);
  }
}

const markdownIt = new MarkdownIt({ html: true });
export const html = (markdown: string) => markdownIt.render(markdown);

export function shown(markdown: string) {
  return markdownIt.utils
    .unescapeAll(
      html(markdown)
        .replaceAll('<li>', '- ')
        .replace(/<[^>]+>/g, '')
        .replaceAll('\\', '\\\\'),
    )
    .replace(/\n+/g, '\n')
    .trim();
}
