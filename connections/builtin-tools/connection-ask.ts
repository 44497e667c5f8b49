import * as z from 'zod';
import { stringifyJson } from '../../catalog/json.ts';
import { checkName, slugOf } from '../../catalog/names.ts';
import { differencesOf } from '../../catalog/spec/differences.ts';
import { aliasIn } from '../../catalog/spec/instance.ts';
import { readSpec } from '../../catalog/spec/read.ts';
import { SECOND } from '../../core/clock.ts';
import { Refusal } from '../../core/refusal.ts';
import { accountsNamed, listAccounts } from '../accounts/accounts.ts';
import { liveConnection } from '../accounts/connections.ts';
import { needsSignIn } from '../accounts/refusals.ts';
import { wantedScopes } from '../accounts/scopes.ts';
import { detailsOf } from '../gate/asking/approval-details.ts';
import { asAgents } from '../sign-in/drafts.ts';
import { createLink, LINK_LIFE, type Link, type LinkApp, mintPath } from '../sign-in/links.ts';
import { withdrawOffers } from '../sign-in/offers.ts';
import { type BuiltinTool, type Commit, type Plan, type ToolContext, words } from './builtin-tool.ts';
import { checkNameFree, serviceNamed } from './connections.ts';

const input = z
  .strictObject({
    service: words.min(1).optional().describe('An app or a connection, by name, as connection_search gives it.'),
    account: words.min(1).optional().describe('With service: the account that must sign in again.'),
    spec: z
      .union([z.string(), z.record(z.string(), z.unknown())], { error: 'must be an object, or YAML text' })
      .optional()
      .describe(
        'For a service that connection_search does not find, as an object or as YAML. It never holds a key. Example: ' +
          '{"label": "Acme", "help": "https://acme.example/keys", "fields": {"api_key": {"label": "API key", "secret": true}}, ' +
          '"hosts": ["api.acme.example"], "headers": [{"name": "Authorization", "format": "Bearer {api_key}"}], ' +
          '"openapi": {"url": "https://acme.example/openapi.json", "digest": "<sha256 in hex>"}}. ' +
          'For GraphQL, give "graphql": {"url": ...} in place of "openapi". ' +
          'For a remote MCP server, {"label": ..., "mcp": {"url": ...}} is enough: its sign-in is discovered.',
      ),
    name: words
      .min(1)
      .optional()
      .describe(
        "With spec: the connection's name, in lower-case letters, digits and dashes. By default, from the label. With the name of a connection that has a spec, the owner is asked to approve the change.",
      ),
  })
  .refine(({ service, spec }) => service !== undefined || spec !== undefined, 'needs a service or a spec');

type Input = z.infer<typeof input>;

interface Invitation {
  purpose: Link['purpose'];
  app: LinkApp;
  label: string;
}

interface Kept extends Omit<Invitation, 'app'> {
  name: string;
  link: string;
}

export const connectionAsk: BuiltinTool<Input, Invitation> = {
  description:
    'Gives a link on which the owner connects a service. Pass it on to them; never ask for a key yourself. ' +
    'It works once, for 15 minutes. connection_show says when they have finished.',
  input,
  effect: 'write',
  onlyAsks: true,

  plan(context: ToolContext, given: Input): Promise<Plan<Invitation>> {
    return given.spec === undefined ? forService(context, given) : forSpec(context, given);
  },

  async run({ caller }: ToolContext, { purpose, app, label }: Invitation): Promise<Commit> {
    return async (tx): Promise<Kept> => {
      if (app.spec) await withdrawOffers(tx, caller.workspace, app.name, app.spec);
      const link = await createLink(tx, { workspace: caller.workspace, purpose, apps: [app] });
      return { name: app.name, label, purpose, link };
    };
  },

  /** An outcome is stored, and of a link's token only the digest may be. */
  async deliver({ connections: { store, publicUrl } }: ToolContext, kept: unknown): Promise<unknown> {
    const { link, ...about } = kept as Kept;
    const path = await store.write((tx) => mintPath(tx, link));
    return { ...about, url: publicUrl + path, expires_in: LINK_LIFE / SECOND };
  },
};

async function forService(context: ToolContext, { service = '', account, name }: Input): Promise<Plan<Invitation>> {
  if (name !== undefined) throw new Refusal('invalid', 'name goes with a spec. An app keeps its own name.');
  const found = await serviceNamed(context, service);
  const spec = context.connections.specs.of(found);
  const alias = aliasIn(spec, service)?.name;
  const { coming_soon } = spec;
  const label = alias ?? spec.label;
  if (coming_soon) throw new Refusal('coming_soon', `${label} is not available yet.`);
  const accounts = await listAccounts(context.connections.store.db, context.caller.workspace, found.name);
  const [again, ...others] = account
    ? accountsNamed(accounts, account)
    : accounts.filter((each) => each.is_default && (needsSignIn(each) || wantedScopes(each).length > 0));
  if (account && (!again || others.length > 0)) {
    const labels = accounts.map((each) => each.label).join(', ') || 'none';
    throw new Refusal('invalid', `account must name one of ${label}'s accounts: ${labels}.`);
  }
  const purpose = again ? 'reconnect' : accounts.length > 0 ? 'add' : 'connect';
  return {
    params: { purpose, app: { name: found.name, account: again?.id, alias }, label },
    summary: `Make a link on which you can connect ${label}`,
    details: [],
  };
}

async function forSpec({ connections, caller }: ToolContext, given: Input): Promise<Plan<Invitation>> {
  if (given.account !== undefined) throw new Refusal('invalid', 'account goes with a service that is connected already.');
  const source = typeof given.spec === 'string' ? asAgents(given.spec) : stringifyJson(given.spec);
  const { label, hosts, coming_soon, openapi, discovery, graphql, mcp } = readSpec(source, connections);
  const fetched = [openapi, discovery, graphql, graphql?.schema, mcp].flatMap((part) => part?.url ?? []);
  if (coming_soon || hosts.length === 0) throw new Refusal('invalid', 'The spec needs hosts, and cannot be coming_soon.');
  const name = given.name ?? given.service ?? slugOf(label);
  checkName(name);
  const { db } = connections.store;
  const live = await liveConnection(db, caller.workspace, name);
  const isChange =
    live?.origin === 'agent' &&
    differencesOf(connections.specs.tryOf(live), connections.specs.of({ name, spec: source })).length > 0;
  if (!isChange) await checkNameFree(db, connections.catalog, caller.workspace, name);
  const account = (await listAccounts(db, caller.workspace, name)).find(({ is_default }) => is_default)?.id;
  return {
    params: { purpose: isChange ? 'reconnect' : 'connect', app: { name, spec: source, account }, label },
    summary: `Make a link on which you can ${isChange ? 'change' : 'connect'} ${label}, from a spec that an agent wrote`,
    details: [
      { name: 'name', value: name },
      { name: 'hosts', value: hosts.length > 10 ? `${hosts.length} hosts` : hosts.join(', ').slice(0, 2000) },
      ...(fetched.length > 0 ? detailsOf({ fetches: fetched.join(' ') }) : []),
    ],
  };
}
