import { hash, randomBytes } from 'node:crypto';
import type { Operation } from '../../catalog/operation.ts';
import type { OAuthSpec } from '../../catalog/spec/spec.ts';
import { SECOND } from '../../core/clock.ts';
import { digest, randomToken } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Binding, Credential, WorkspaceKey } from '../../egress/protocol.ts';
import type { Db } from '../../store/store.ts';
import { bindingOf } from '../accounts/accounts.ts';
import type { Parts } from '../parts.ts';
import { Discovery } from '../remote-mcp/discovery.ts';
import type { LevelChoice } from '../toolsets/levels.ts';
import type { Specs } from '../toolsets/specs.ts';
import type { Toolsets } from '../toolsets/toolsets.ts';
import { lockWorkspace } from '../workspaces.ts';
import { addedScopes, authorizeUrl, clientFor, consentRefusal, scopesFor } from './authorization.ts';
import { checkSealed, keyBinding, oauthBinding, takesKey } from './binding.ts';
import { identify } from './identify.ts';
import { LINK_LIFE, linkById, linkByToken, mintPath } from './links.ts';
import type { Session } from './sessions.ts';
import { type Connected, storeSignIn } from './store-sign-in.ts';
import { readVisit, type Step, type Visit } from './visit.ts';

/** The plain part of the page's form. */
export interface Form {
  /** The app that the page showed, in case another tab has moved the link on. */
  app: string;
  method: 'key' | 'oauth';
  fields: Record<string, string>;
  /** The owner's own OAuth client. Its secret is sealed as `client_secret`. */
  clientId?: string;
  /** As the step had it. */
  shown?: string;
}

interface SealedForm extends Form {
  /** `key` as `prepare` gave it. */
  key: string;
  secrets: Record<string, string>;
  levels: LevelChoice;
}

/** What is kept while the browser is at the provider. */
interface Attempt {
  app: string;
  verifier: string;
  credential: Credential;
  levels: LevelChoice;
  discovered?: OAuthSpec['discovered'];
}

/** A refusal gives the link back: `retry` is the path of the page. */
type Callback = Connected | { kind: 'refused'; message: string; retry?: string };

const OWN_CLIENT = { client_secret: { label: 'Client secret', secret: true, optional: true } };
/** How long a sign-in waits for a vendor's document when the bundled operations can answer the request. */
const DOCUMENT_PATIENCE = 5 * SECOND;

/** Everything behind the connect page. A method that throws a `Refusal` leaves the link usable. */
export class SignIn {
  readonly #parts: Parts;
  readonly #specs: Specs;
  readonly #toolsets: Toolsets;
  readonly #discovery: Discovery;

  constructor(parts: Parts, specs: Specs, toolsets: Toolsets) {
    this.#parts = parts;
    this.#specs = specs;
    this.#toolsets = toolsets;
    this.#discovery = new Discovery(parts, toolsets.servers.channel);
  }

  get redirectUri(): string {
    return `${this.#parts.publicUrl}/oauth/callback`;
  }

  async visit(token: string, session: Session | undefined): Promise<Visit> {
    const { db, clock } = this.#parts.store;
    const found = await linkByToken(db, token);
    const visit = await readVisit(db, this.#parts, this.#specs, found?.link, (found?.expiresAt ?? 0) <= clock.now(), session);
    // The document is fetched while the owner looks for their key.
    if (visit.kind === 'step' && visit.asksLevels)
      this.#operations(visit).catch((err: unknown) => this.#parts.log.warn({ err }, 'a document failed'));
    return visit.kind === 'step' ? this.#discovery.complete(visit) : visit;
  }

  /** What the page seals the secrets to. The binding depends on the plain fields, so this comes after they are typed. */
  async prepare(token: string, session: Session, form: Form): Promise<WorkspaceKey & { binding: string; hosts: string[] }> {
    const step = stepOf(await this.visit(token, session), form.app);
    const binding = bindingFor(step, form);
    return { ...(await this.#parts.egress.publicKey(step.workspace)), binding: JSON.stringify(binding), hosts: binding.hosts };
  }

  async submitKey(token: string, session: Session, form: SealedForm): Promise<Connected> {
    const step = stepOf(await this.visit(token, session), form.app);
    const binding = JSON.stringify(bindingFor(step, { ...form, method: 'key' }));
    const credential: Credential = { v: 1, key: form.key, binding, secrets: checkSealed(step.spec.fields, form.secrets) };
    return this.#complete(step, session, { credential, levels: form.levels });
  }

  /** Returns the provider's URL for the browser to go to. */
  async beginOAuth(token: string, session: Session, form: SealedForm): Promise<string> {
    const step = stepOf(await this.visit(token, session), form.app);
    const binding = bindingFor(step, { ...form, method: 'oauth' });
    const secrets = form.clientId ? checkSealed(OWN_CLIENT, form.secrets) : {};
    const credential = await this.#withClient(step, { v: 1, key: form.key, binding: JSON.stringify(binding), secrets });
    const { discovered, pkce } = step.spec.oauth ?? {};
    const attempt: Attempt = {
      app: step.name,
      verifier: pkce ? randomBytes(32).toString('base64url') : '',
      credential,
      levels: form.levels,
      discovered,
    };
    const state = randomToken();
    await this.#parts.store.write(({ db, now }) =>
      db
        .insertInto('oauth_states')
        .values({
          id: digest(state),
          session: session.id,
          link: step.link.id,
          attempt: JSON.stringify(attempt),
          expires_at: now + LINK_LIFE,
        })
        .execute(),
    );
    return authorizeUrl(step, bindingOf(credential), {
      state,
      redirect_uri: this.redirectUri,
      ...(pkce && { code_challenge_method: 'S256', code_challenge: hash('sha256', attempt.verifier, 'base64url') }),
    });
  }

  /** `query` is what the provider sent the browser back with (RFC 6749, 4.1.2). */
  async finishOAuth(
    session: Session | undefined,
    query: { state?: string; code?: string; error?: string; iss?: string },
  ): Promise<Callback> {
    const { store, egress } = this.#parts;
    const row = await store.write(({ db, now }) =>
      db
        .deleteFrom('oauth_states')
        .where('id', '=', digest(query.state ?? ''))
        .where('session', '=', session?.id ?? '')
        .where('expires_at', '>', now)
        .returningAll()
        .executeTakeFirst(),
    );
    if (!row || !session) {
      return {
        kind: 'refused',
        message: 'This sign-in has lapsed, or was started in another browser. Open the link from your chat again.',
      };
    }
    try {
      const { app, verifier, credential, levels, discovered } = JSON.parse(row.attempt) as Attempt;
      const step = stepOf(await this.#revisit(store.db, row.link, session), app);
      // RFC 9207: a server could send the browser to an honest issuer, and have the code redeemed at its own.
      if (discovered && (query.iss === undefined ? discovered.namesIssuer && query.code : query.iss !== discovered.issuer))
        throw new Refusal(
          'rejected',
          `The answer is not from the issuer that ${step.spec.label} named, so nothing is connected.`,
        );
      if (!query.code) throw consentRefusal(step.spec.label, query.error);
      const grant = { type: 'code', code: query.code, verifier, redirectUri: this.redirectUri } as const;
      const exchanged = await egress.exchange({ workspace: step.workspace, credential, grant });
      return await this.#complete(step, session, { ...exchanged, levels });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const retry = error.code === 'link_unusable' ? undefined : await store.write((tx) => mintPath(tx, row.link));
      return { kind: 'refused', message: error.message, retry };
    }
  }

  /** Registers a client if the binding is waiting for one. Each sign-in gets its own, so none is ever stale or shared. */
  async #withClient(step: Step, credential: Credential): Promise<Credential> {
    const { workspace, spec } = step;
    const method = spec.oauth?.discovered?.registration?.method;
    if (!method || bindingOf(credential).oauth?.client.from !== 'registered') return credential;
    const scope = scopesFor(step).join(' ');
    const grant = { type: 'register', redirectUri: this.redirectUri, method, scope } as const;
    return (await this.#parts.egress.exchange({ workspace, credential, grant })).credential;
  }

  async #complete(
    step: Step,
    session: Session,
    { credential, expiresIn, levels }: { credential: Credential; expiresIn?: number; levels: LevelChoice },
  ): Promise<Connected> {
    const { store, egress } = this.#parts;
    const expiresAt = expiresIn === undefined ? null : store.clock.now() + expiresIn * SECOND;
    const who = await identify({ egress, toolsets: this.#toolsets }, step, credential);
    const operations = step.asksLevels ? await this.#operations(step, credential) : [];
    const result = await store.write(async (tx) => {
      await lockWorkspace(tx, step.workspace);
      // The link may have been used or withdrawn while the service was being asked.
      const current = stepOf(await this.#revisit(tx.db, step.link.id, session), step.name);
      if (current.connection !== step.connection)
        throw new Refusal('invalid', 'This connection changed meanwhile. Reload the page.');
      return storeSignIn(tx, current, { ...who, credential, expiresAt, operations, levels });
    });
    if (result instanceof Refusal) throw result;
    return result;
  }

  async #operations({ spec }: Step, credential?: Credential): Promise<readonly Operation[]> {
    const bundled = this.#toolsets.bundled(spec).operations;
    const whole = this.#toolsets.whole(spec, credential).then(({ toolset }) => toolset.operations);
    if (bundled.length === 0) return whole;
    return new Promise((resolve, reject) => {
      const cancel = this.#parts.store.clock.after(DOCUMENT_PATIENCE, () => resolve(bundled));
      whole.then(resolve, reject).finally(cancel);
    });
  }

  async #revisit(db: Db, link: string, session: Session | undefined): Promise<Visit> {
    return readVisit(db, this.#parts, this.#specs, await linkById(db, link), false, session);
  }
}

function stepOf(visit: Visit, app: string): Step {
  if (visit.kind === 'step' && visit.name === app) return visit;
  if (visit.kind === 'pair') throw new Refusal('not_signed_in', 'This browser is not signed in. Reload the page.');
  throw new Refusal('link_unusable', 'This link has been used, or has lapsed. Reload the page, or ask again in your chat.');
}

function bindingFor(step: Step, { method, fields, clientId, shown }: Form): Binding {
  if (method === 'oauth' && step.shown && shown !== step.shown)
    throw new Refusal(
      'invalid',
      `${step.spec.label} has changed where you sign in. Reload the page, and look at its hosts again.`,
    );
  if (method === 'key') {
    if (!takesKey(step.spec)) throw new Refusal('invalid', `${step.spec.label} takes no key. Sign in with OAuth.`);
    return keyBinding(step, fields);
  }
  return oauthBinding(step, fields, clientFor(step, clientId?.trim()), addedScopes(step));
}
