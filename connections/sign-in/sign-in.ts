import { hash, randomBytes } from 'node:crypto';
import { own } from '../../catalog/json.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Credential, Exchanged, WorkspaceKey } from '../../egress/protocol.ts';
import type { Db } from '../../store/store.ts';
import { bindingOf } from '../accounts/accounts.ts';
import type { Parts } from '../parts.ts';
import { Discovery } from '../remote-mcp/discovery.ts';
import type { LevelChoice } from '../toolsets/levels.ts';
import type { Specs } from '../toolsets/specs.ts';
import { introspects, type Toolsets } from '../toolsets/toolsets.ts';
import { lockWorkspace } from '../workspaces.ts';
import { type Attempt, saveAttempt, takeAttempt } from './attempts.ts';
import { authorizeUrl, consentRefusal, scopesFor } from './authorization.ts';
import { checkSealed } from './binding.ts';
import { bindingFor, type Form, type SealedForm } from './form.ts';
import { linkById, linkByToken, mintPath } from './links.ts';
import { patiently, prove } from './prove.ts';
import type { Session } from './sessions.ts';
import { checkRevision, isChange, readToolChanges, repinned, withSource } from './spec-change.ts';
import { type Connected, type Proven, storeApproval, storeLevels, storeSignIn } from './store-sign-in.ts';
import { readVisit, type Step, type Visit, type VisitParts } from './visit.ts';

interface Prepared extends WorkspaceKey {
  binding: string;
  hosts: string[];
  /** The bindings of the apps that share the sign-in, by name. */
  together: Record<string, string>;
}

/** A refusal gives the link back: `retry` is the path of the page. */
type Callback = Connected | { kind: 'refused'; message: string; retry?: string };

const OWN_CLIENT = { client_secret: { label: 'Client secret', secret: true, optional: true } };

/** Everything behind the connect page. A method that throws a `Refusal` leaves the link usable. */
export class SignIn {
  readonly #parts: Parts;
  readonly #visiting: VisitParts;
  readonly #toolsets: Toolsets;
  readonly #discovery: Discovery;

  constructor(parts: Parts, specs: Specs, toolsets: Toolsets) {
    this.#parts = parts;
    this.#visiting = { ...parts, specs, toolsets };
    this.#toolsets = toolsets;
    this.#discovery = new Discovery(parts, toolsets.servers.channel);
  }

  get redirectUri(): string {
    return `${this.#parts.publicUrl}/oauth/callback`;
  }

  async visit(token: string, session: Session | undefined): Promise<Visit> {
    const { db, clock } = this.#parts.store;
    const found = await linkByToken(db, token);
    const visit = await readVisit(db, this.#visiting, found?.link, (found?.expiresAt ?? 0) <= clock.now(), session);
    // The document is fetched while the owner looks for their key.
    for (const step of visit.kind === 'step' ? [visit, ...visit.together].filter(({ asksLevels }) => asksLevels) : [])
      this.#toolsets.whole(step.spec).catch((err: unknown) => this.#parts.log.warn({ err }, 'a document failed'));
    return visit.kind === 'step' ? this.#discovery.complete(await this.#withDocument(visit)) : visit;
  }

  /** What the page seals the secrets to. The binding depends on the plain fields, so this comes after they are typed. */
  async prepare(token: string, session: Session, form: Form): Promise<Prepared> {
    const step = stepOf(await this.visit(token, session), form.app, form.together ?? []);
    const together = Object.fromEntries(step.together.map((other) => [other.name, JSON.stringify(bindingFor(other, form))]));
    const binding = bindingFor(step, form);
    return {
      ...(await this.#parts.egress.publicKey(step.workspace)),
      binding: JSON.stringify(binding),
      hosts: binding.hosts,
      together,
    };
  }

  async submitKey(token: string, session: Session, form: SealedForm): Promise<Connected> {
    const step = stepOf(await this.visit(token, session), form.app);
    checkRevision(step, form.revision);
    const binding = JSON.stringify(bindingFor(step, { ...form, method: 'key' }));
    const credential: Credential = { v: 1, key: form.key, binding, secrets: checkSealed(step.spec.fields, form.secrets) };
    return this.#complete(step, session, { credential }, form.levels);
  }

  /** For a link that asks about an app's new tools or its new spec, with no new sign-in. Returns the path of its next page, if it has one. */
  async submitLevels(
    token: string,
    session: Session,
    { app, levels, revision }: Pick<SealedForm, 'app' | 'levels' | 'revision'>,
  ): Promise<string | undefined> {
    const { store } = this.#parts;
    const step = stepOf(await this.visit(token, session), app);
    checkRevision(step, revision);
    const changes = isChange(step) ? await readToolChanges(store.db, this.#toolsets, step) : undefined;
    return store.write(async (tx) => {
      await lockWorkspace(tx, step.workspace);
      const current = this.#asSeen(stepOf(await this.#revisit(tx.db, step.link.id, session), app), seenOf(step));
      return changes ? storeApproval(tx, current, changes.added, levels) : storeLevels(tx, current, levels);
    });
  }

  /** Returns the provider's URL for the browser to go to. */
  async beginOAuth(token: string, session: Session, form: SealedForm): Promise<string> {
    const step = stepOf(await this.visit(token, session), form.app, form.together ?? []);
    checkRevision(step, form.revision);
    const credentialFor = (each: Step, sealed: Record<string, string> = {}): Credential => ({
      v: 1,
      key: form.key,
      binding: JSON.stringify(bindingFor(each, { ...form, method: 'oauth' })),
      secrets: form.clientId ? checkSealed(OWN_CLIENT, sealed) : {},
    });
    const credential = await this.#withClient(step, credentialFor(step, form.secrets));
    const { discovered, pkce } = step.spec.oauth ?? {};
    const attempt: Attempt = {
      app: step.name,
      verifier: pkce ? randomBytes(32).toString('base64url') : '',
      credential,
      together: step.together.map((other) => credentialFor(other, own(form.secretsOf ?? {}, other.name))),
      levels: form.levels,
      discovered,
      ...seenOf(step),
    };
    const state = await this.#parts.store.write((tx) => saveAttempt(tx, session, step.link.id, attempt));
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
    const row = session && (await store.write((tx) => takeAttempt(tx, session, query.state ?? '')));
    if (!row || !session) {
      return {
        kind: 'refused',
        message: 'This sign-in has lapsed, or was started in another browser. Open the link from your chat again.',
      };
    }
    try {
      const { app, verifier, credential, together: others = [], levels, discovered, ...seen } = row.attempt;
      const names = others.map((other) => bindingOf(other).name);
      const step = this.#asSeen(stepOf(await this.#revisit(store.db, row.link, session), app, names), seen);
      const together = step.together.map(({ name }) => others[names.indexOf(name)] as Credential);
      // RFC 9207: a server could send the browser to an honest issuer, and have the code redeemed at its own.
      if (discovered && (query.iss === undefined ? discovered.namesIssuer && query.code : query.iss !== discovered.issuer))
        throw new Refusal(
          'rejected',
          `The answer is not from the issuer that ${step.spec.label} named, so nothing is connected.`,
        );
      if (!query.code) throw consentRefusal(step.spec.label, query.error);
      const grant = { type: 'code', code: query.code, verifier, redirectUri: this.redirectUri, together } as const;
      const exchanged = await egress.exchange({ workspace: step.workspace, credential, grant });
      return await this.#complete(step, session, exchanged, levels);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#discovery.forget(row.link);
      const retry = error.code === 'link_unusable' ? undefined : await store.write((tx) => mintPath(tx, row.link));
      return { kind: 'refused', message: error.message, retry };
    }
  }

  /** Registers a client if the binding is waiting for one. Each sign-in gets its own, so none is ever stale or shared. */
  async #withClient(step: Step, credential: Credential): Promise<Credential> {
    const { workspace, spec } = step;
    const method = spec.oauth?.discovered?.registration?.method;
    if (!method || bindingOf(credential).oauth?.client.id !== '') return credential;
    const scope = scopesFor(step).join(' ');
    const grant = { type: 'register', redirectUri: this.redirectUri, method, scope } as const;
    return (await this.#parts.egress.exchange({ workspace, credential, grant })).credential;
  }

  async #complete(
    step: Step,
    session: Session,
    { credential, together = [], ...grant }: Exchanged,
    levels: LevelChoice,
  ): Promise<Connected> {
    const steps = [step, ...step.together];
    const outcomes = await Promise.all(
      [credential, ...together].map((each, at) =>
        prove({ ...this.#parts, toolsets: this.#toolsets }, steps[at] as Step, { ...grant, credential: each }).catch(refusalIn),
      ),
    );
    const result = await this.#parts.store.write(async (tx) => {
      await lockWorkspace(tx, step.workspace);
      // The link may have been used or withdrawn while the service was being asked.
      const current = this.#asSeen(stepOf(await this.#revisit(tx.db, step.link.id, session), step.name), seenOf(step));
      const paired = outcomes.map((outcome, at): [Step, Proven | Refusal] => {
        const same = [current, ...current.together].find(({ connection }) => connection === steps[at]?.connection);
        if (!same) throw new Refusal('invalid', 'This connection changed meanwhile. Reload the page.');
        return [same, outcome];
      });
      return storeSignIn(tx, current, paired, levels);
    });
    if (result instanceof Refusal) throw result;
    return result;
  }

  /** The step with the digest that its document has now, where the spec that an agent wrote pins another. */
  async #withDocument(step: Step): Promise<Step> {
    if (step.origin !== 'agent' || introspects(step.spec)) return step;
    const found = (await patiently(this.#parts.store.clock, this.#toolsets.whole(step.spec)))?.otherDigest;
    return found ? repinned(this.#visiting.specs, step, found) : step;
  }

  /** A step that was read again, with the spec that the owner saw. */
  #asSeen(step: Step, { source, replaces }: Seen): Step {
    if (source !== undefined && step.stored?.source !== replaces)
      throw new Refusal('invalid', 'This connection changed meanwhile. Reload the page.');
    return withSource(this.#visiting.specs, step, source);
  }

  async #revisit(db: Db, link: string, session: Session | undefined): Promise<Visit> {
    return readVisit(db, this.#visiting, await linkById(db, link), false, session);
  }
}

type Seen = Pick<Attempt, 'source' | 'replaces'>;

function seenOf({ source, stored }: Step): Seen {
  return { source, replaces: stored?.source };
}

function refusalIn(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

/** With `together`, only those apps share its sign-in. */
function stepOf(visit: Visit, app: string, together?: readonly string[]): Step {
  if (visit.kind === 'step' && visit.name === app)
    return together ? { ...visit, together: visit.together.filter(({ name }) => together.includes(name)) } : visit;
  if (visit.kind === 'pair') throw new Refusal('not_signed_in', 'This browser is not signed in. Reload the page.');
  throw new Refusal('link_unusable', 'This link has been used, or has lapsed. Reload the page, or ask again in your chat.');
}
