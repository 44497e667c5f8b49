import * as z from 'zod';
import { standingOf } from '../../../../catalog/catalog.ts';
import { keyOf } from '../../../../catalog/names.ts';
import type { App, Spec } from '../../../../catalog/spec/spec.ts';
import {
  type Account,
  accountsNamed,
  listAccounts,
  makeDefault,
  ownAccountOf,
} from '../../../../connections/accounts/accounts.ts';
import { liveConnections } from '../../../../connections/accounts/connections.ts';
import { needsSignIn } from '../../../../connections/accounts/refusals.ts';
import { words } from '../../../../connections/builtin-tools/builtin-tool.ts';
import { PRIVATE_RESULT } from '../../../../connections/gate/call.ts';
import { recordEvent } from '../../../../connections/gate/events.ts';
import { slugFor } from '../../../../core/cards.ts';
import { Refusal } from '../../../../core/refusal.ts';
import { listCards } from '../../../state/cards.ts';
import { appsMeant, type Meant } from '../../words/apps-meant.ts';
import { fileEntry } from '../card-file.ts';
import { command, type Invocation } from './command.ts';
import { listResumed, pendingWaits } from './shapes.ts';

export interface KnownApp extends App {
  accounts: Account[];
  connected: boolean;
}

/** The apps and connections of one workspace, at one moment, under the names that outside agents use. */
export class WorkspaceApps {
  readonly accounts: Account[];
  /** The workspace's live connections. */
  readonly own: KnownApp[];
  readonly #invocation: Invocation;

  private constructor(invocation: Invocation, accounts: Account[], own: App[]) {
    this.#invocation = invocation;
    this.accounts = accounts;
    this.own = own.map((app) => this.known(app));
  }

  static async of(invocation: Invocation): Promise<WorkspaceApps> {
    const { store, connections, catalog } = invocation.context;
    const live = (await liveConnections(store.db, invocation.workspace.id)).flatMap((connection) => {
      const spec = connections.specs.tryOf(connection);
      const { name, origin } = connection;
      const listed = origin === 'agent' || origin === 'app' ? undefined : catalog.from(origin, name);
      return spec ? { ...listed, name, spec } : [];
    });
    return new WorkspaceApps(invocation, await listAccounts(store.db, invocation.workspace.id), live);
  }

  known(app: App): KnownApp {
    const accounts = this.accounts.filter((account) => account.app === app.name);
    return { ...app, accounts, connected: !accounts.every(needsSignIn) };
  }

  /** An exact slug wins, then a name, then a label. An agent's spec may borrow any label, so the catalog's come first. */
  find(typed: string): { match?: KnownApp; suggestions: KnownApp[] } {
    const key = keyOf(typed);
    const listed = this.#invocation.context.catalog.find(typed);
    const ownOr = (app: App): KnownApp => this.own.find(({ name }) => name === app.name) ?? this.known(app);
    const match =
      this.own.find(({ name }) => slugFor(name) === slugFor(typed.toLowerCase())) ??
      (listed.match && !listed.match.generated ? ownOr(listed.match) : undefined) ??
      this.own.find(({ name, spec }) => key && [name, spec.label].map(keyOf).includes(key)) ??
      (listed.match && ownOr(listed.match));
    if (match) return { match: this.#shown(match), suggestions: [] };
    const near = this.own.filter(({ name, spec }) => key && keyOf(`${name} ${spec.label}`).includes(key));
    return { suggestions: [...new Set([...near, ...listed.suggestions.map(ownOr)])].slice(0, 5).map((app) => this.#shown(app)) };
  }

  /** Throws `unknown_app`, with the nearest. */
  named(typed: string): KnownApp {
    const { match, suggestions } = this.find(typed);
    if (match) return match;
    const nearest = suggestions.length > 0 ? ` The nearest: ${suggestions.map(({ name }) => slugFor(name)).join(', ')}.` : '';
    throw new Refusal('unknown_app', `There is no app or connection named ${typed.slice(0, 60)}.${nearest}`);
  }

  /** The apps that a request needs, and those that it may. It is advice. */
  meant(text: string): Record<keyof Meant, KnownApp[]> {
    const { catalog, store } = this.#invocation.context;
    const { sure, guessed } = appsMeant(text, {
      catalog,
      own: this.own,
      accounts: this.accounts.map(ownAccountOf),
      moment: { sentAt: store.clock.now(), timezone: 'UTC' },
    });
    const shown = (apps: readonly App[]): KnownApp[] => apps.map((app) => this.#shown(this.known(app)));
    return { sure: shown(sure), guessed: shown(guessed) };
  }

  #shown(app: KnownApp): KnownApp {
    if (this.own.some(({ name }) => name === app.name)) this.#invocation.shown.push(`shown ${app.name}`);
    return app;
  }
}

export function appOf(app: KnownApp): object {
  const { name, spec, connected, preset, generated } = app;
  const takesOAuth = spec.oauth || (preset && preset.sign_in !== 'key' && preset.sign_in !== 'none');
  return {
    toolkit: slugFor(name),
    name: spec.label,
    icon_url: iconOf(spec),
    connected,
    auth_mode: takesOAuth ? 'oauth2' : 'api_key',
    coming_soon: spec.coming_soon,
    ...((preset || generated) && { standing: standingOf(app) }),
  };
}

/** A spec's icon is a glyph on a tile, so its URL holds the whole picture. */
function iconOf({ icon }: Spec): string | null {
  if (!icon) return null;
  const xml = (text: string): string => text.replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const tile = `<rect width="32" height="32" rx="7" fill="${xml(icon.color)}"/>`;
  const glyph = `<text x="16" y="22" font-size="17" text-anchor="middle" fill="#fff">${xml(icon.glyph)}</text>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">${tile}${glyph}</svg>`;
  return `data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`;
}

export const find = command({
  like: 'connection_search',
  input: z.object({ words: words.min(1) }),
  async run(invocation, input) {
    const { match, suggestions } = (await WorkspaceApps.of(invocation)).find(input.words);
    return { yes: match !== undefined, output: { match: match ? appOf(match) : null, suggestions: suggestions.map(appOf) } };
  },
});

export const status = command({
  like: 'connection_search',
  input: z.object({ slugs: z.array(words.min(1)).max(100).default([]), room: z.string().optional() }),
  async run(invocation, { slugs, room }) {
    const { context, caller } = invocation;
    const { store } = context;
    const known = await WorkspaceApps.of(invocation);
    const named = slugs.map((slug) => ({ slug, app: known.find(slug).match }));
    const apps = named.map(({ slug, app }) => ({ toolkit: app ? slugFor(app.name) : slug, connected: app?.connected ?? false }));
    const shown = known.own.filter((own) => slugs.length === 0 || named.some(({ app }) => app === own));
    // Accounts' labels and the list of connections are private, as they are from connection_show and connection_search.
    if (slugs.length === 0 || shown.some(({ accounts }) => accounts.length > 0))
      await context.connections.agentWatch?.().onResult(caller, PRIVATE_RESULT);
    const all_connected = apps.every(({ connected }) => connected);
    const cards = await listCards(store.db, invocation.workspace.owner, room);
    const output = {
      connections: shown.flatMap(({ name, spec, accounts }) =>
        accounts.map(({ id, status, label, is_default }) => {
          return { id, toolkit: slugFor(name), name: spec.label, status, accountLabel: label, isDefault: is_default === 1 };
        }),
      ),
      apps,
      all_connected,
      pending_waits: await pendingWaits(store.db, invocation.workspace, room),
      resumed_waits: await listResumed(store.db, invocation.workspace, store.clock.now(), room),
      private_cards: cards.flatMap(fileEntry),
    };
    for (const each of [...output.pending_waits, ...output.resumed_waits, ...cards]) invocation.shown.push(`room ${each.room}`);
    return { yes: all_connected, output };
  },
});

export const setDefault = command({
  like: 'connection_ask',
  input: z.object({ slug: words.min(1), account: words.min(1) }),
  async run(invocation, input) {
    const { context, caller, workspace } = invocation;
    const { name, accounts } = (await WorkspaceApps.of(invocation)).named(input.slug);
    await context.connections.agentWatch?.().onResult(caller, PRIVATE_RESULT);
    const shown = ({ id, label }: Account): object => ({ id, accountLabel: label });
    const active = accounts.filter(({ status }) => status === 'active');
    const found = accountsNamed(active, input.account);
    const [account] = found;
    const toolkit = slugFor(name);
    if (!account || found.length > 1) {
      const reason = account ? 'ambiguous' : active.length > 0 ? 'no_match' : 'none';
      return {
        yes: false,
        output: { toolkit, ok: false, account: null, candidates: (account ? found : active).map(shown), reason },
      };
    }
    await context.store.write(async (tx) => {
      await makeDefault(tx, account);
      await recordEvent(tx, { workspace: workspace.id, actor: caller.actor, tool: name, decision: 'default_set' });
    });
    return { yes: true, output: { toolkit, ok: true, account: shown(account), candidates: active.map(shown) } };
  },
});
