import type { Operation, Reading, Toolset } from '../../../catalog/operation.ts';
import { codesOf } from '../../../catalog/responses/parse-response.ts';
import { hostsOf } from '../../../catalog/spec/fields.ts';
import type { Spec } from '../../../catalog/spec/spec.ts';
import type { Download, NewFile } from '../../../core/files.ts';
import type { ServiceRequest, ServiceResponse } from '../../../core/http.ts';
import type { Visibility } from '../../../core/levels.ts';
import type { Log } from '../../../core/log.ts';
import { Refusal } from '../../../core/refusal.ts';
import { type Egress, RedirectRefusal } from '../../../egress/protocol.ts';
import { type Account, bindingOf, credentialOf } from '../../accounts/accounts.ts';
import { isRenewable, type Refresher } from '../../accounts/refresh.ts';
import { meaningOf } from '../../accounts/refusals.ts';
import { hasScopes } from '../../accounts/scopes.ts';
import type { Finished, NeedsApp } from '../call.ts';

/** A call that has passed the gate. */
export interface Cleared {
  spec: Spec;
  toolset: Toolset;
  operation: Operation;
  visibility: Visibility;
  account: Account;
  request: ServiceRequest;
  /** The bytes of the request's `parts`. */
  upload?: Uint8Array[];
  /** The gate lets no preview pass. The egress is told all the same, and refuses it too. */
  preview: boolean;
}

/** With its account as the refresher gave it, or that one's failure. */
export type Readied = Cleared & { ready: Promise<Account | undefined> };

interface Dispatched {
  result: Finished | NeedsApp;
  status?: number;
  /** What the answer held, still to be stored. */
  files?: NewFile[];
}

/** The headers that an adapter gets. They are journalled with the answer. */
const KEPT_HEADERS = new Set(['etag', 'link', 'location', 'x-total-count']);

/** Error codes that say what HTTP 404 says, written as `codesOf` gives them. */
const NOT_FOUND = /notfound$|^resourcemissing$/;

const GRANTED_ALREADY = 'It asks for a permission that your sign-in has already, so signing in again would not help.';

export type Senders = { egress: Pick<Egress, 'call'>; refresher: Refresher; log: Log };

/** Sends a call, and says what came of it. `idempotencyKey` is the same for every attempt at one step. */
export async function dispatch(senders: Senders, call: Readied, idempotencyKey: string): Promise<Dispatched> {
  const header = call.operation.effect === 'write' ? call.spec.idempotency_header?.toLowerCase() : undefined;
  if (!header) return attempt(senders, call);
  // A caller's own key stays: it is what makes their retry the same write.
  const keyed = { ...call, request: { ...call.request, headers: { [header]: idempotencyKey, ...call.request.headers } } };
  const first = await attempt(senders, keyed);
  if (first.result.kind !== 'failed' || first.result.code !== 'unknown_outcome') return first;
  const second = await attempt(senders, keyed);
  // A second failure says nothing about the first attempt.
  return second.result.kind === 'ok' ? second : first;
}

export function unknownOutcome(label: string): Finished & { kind: 'failed' } {
  const message = `I sent this to ${label} but got no clear answer, so I can't tell whether it went through. I won't send it again: please check in ${label}.`;
  return { kind: 'failed', code: 'unknown_outcome', message };
}

async function attempt({ egress, refresher, log }: Senders, call: Readied): Promise<Dispatched> {
  const { spec, toolset, operation, upload } = call;
  const { download, parts: _, ...request } = call.request;
  const reconnect = (cause: 'credential' | 'scope', scopes?: string[]): NeedsApp => ({
    kind: 'needs_app',
    app: call.account.app,
    reconnect: { account: call.account.id, cause, scopes },
  });
  if (outgrewBinding(call)) return { result: reconnect('scope') };
  let sending = false;
  try {
    let account = await call.ready;
    let status: number | undefined;
    // A rejected credential is renewed once. The service did nothing with that request, so even a write may go again.
    for (let renewals = 0; account && renewals <= 1; renewals++) {
      sending = true;
      const response = await egress.call({
        workspace: account.workspace,
        credential: credentialOf(account),
        request,
        effect: operation.effect,
        preview: call.preview,
        upload,
        download: download && { field: download.field },
      });
      status = response.status;
      const reading = download && status < 300 ? downloaded(download, response) : toolset.read(operation.name, response);
      sending = false;
      if (reading.kind === 'ok') {
        // The service's answer must not be lost over this note.
        if (!spec.check)
          await refresher
            .noteAccepted(account, operation.name)
            .catch((err: unknown) => log.warn({ err }, 'a note was not stored'));
        const headers = Object.fromEntries(Object.entries(response.headers).filter(([name]) => KEPT_HEADERS.has(name)));
        return {
          status,
          files: reading.files,
          result: { kind: 'ok', data: reading.data, visibility: call.visibility, status, headers },
        };
      }
      if (reading.cause === 'scope') {
        const scopes = scopesAsked(response, spec);
        // A server that still says no to a sign-in with those very scopes would say it to every other.
        if (spec.mcp && scopes && hasScopes(account, scopes))
          return { status, result: failureOf(call, response, { ...reading, cure: GRANTED_ALREADY }) };
        if (scopes && bindingOf(credentialOf(account)).oauth) await refresher.noteLacking(account, scopes);
        return { status, result: scopes || !pastScopes(call) ? reconnect('scope', scopes) : beyondScopes(spec, reading) };
      }
      if (reading.cause !== 'credential') return { status, result: failureOf(call, response, reading) };
      const renews = renewals === 0 && isRenewable(account);
      if (!renews && (await passesCheck(egress, call, account))) return { status, result: failureOf(call, response, reading) };
      if (renews) {
        account = await refresher.renew(account);
        continue;
      }
      const meaning = meaningOf(spec, account, {
        operation: operation.name,
        response,
        reading,
        isRenewed: renewals > 0 && isRenewable(account),
      });
      if (meaning === 'this_call')
        return { status, result: failureOf(call, response, { ...reading, cure: reading.cure ?? refusedAlone(account) }) };
      if (meaning === 'doubted') await refresher.doubt(account, reading.message);
      const reason = spec.check || bindingOf(credentialOf(account)).oauth ? undefined : reading.message;
      account = meaning === 'doubted' ? undefined : await refresher.signOut(account, reason);
    }
    return { status, result: reconnect('credential') };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // The master key is another, or the token exchange turned the key down: only a new sign-in helps.
    if (error.code === 'sealed' || error.code === 'rejected') {
      if (error.code === 'rejected')
        await refresher.signOut(call.account, bindingOf(credentialOf(call.account)).token && error.message);
      return { result: reconnect('credential') };
    }
    const sent = error instanceof RedirectRefusal || error.code === 'no_answer' || error.code === 'too_large';
    const doubtful = sending && operation.effect === 'write' && sent;
    if (doubtful) log.warn({ app: call.account.app, operation: operation.name, reason: error.message }, 'a write got no answer');
    return { result: doubtful ? unknownOutcome(spec.label) : { kind: 'failed', code: error.code, message: error.message } };
  }
}

function refusedAlone({ app }: Account): string {
  return `It has taken this sign-in for other requests. If those fail too, say “reconnect ${app}”.`;
}

function downloaded({ name, type, field }: Download, { headers, body }: ServiceResponse): Reading {
  return { kind: 'ok', data: null, files: [{ name, type: type || (field ? undefined : headers['content-type']), bytes: body }] };
}

/** Some operations turn a good credential down, as those that want another kind of token do. That is no sign-out. */
async function passesCheck(egress: Senders['egress'], { spec, toolset, operation }: Cleared, account: Account): Promise<boolean> {
  const { check } = spec;
  if (!check || check.tool === operation.name || !toolset.get(check.tool)) return false;
  const credential = credentialOf(account);
  const request = toolset.request(check.tool, check.params, bindingOf(credential).fields);
  const reading = toolset.read(
    check.tool,
    await egress.call({ workspace: account.workspace, credential, request, effect: 'read' }),
  );
  return reading.kind === 'ok';
}

/** The spec now names a host that the owner did not see when they signed in. */
function outgrewBinding({ spec, account, request }: Cleared): boolean {
  const { hosts, fields } = bindingOf(credentialOf(account));
  const { host } = new URL(request.url);
  return !hosts.includes(host) && hostsOf(spec, fields).includes(host);
}

/** A spec's scopes are the least that its bundled operations need. For another one, signing in again would ask for the same. */
function pastScopes({ spec, operation, account }: Cleared): boolean {
  return spec.operations !== undefined && !operation.bundled && bindingOf(credentialOf(account)).oauth !== undefined;
}

function beyondScopes({ label }: Spec, { message, data }: Reading & { kind: 'failed' }): Finished {
  const cure = "Unless you withheld one when you signed in, the bot's operator must add its scope to the app's spec.";
  return {
    kind: 'failed',
    code: 'service_error',
    message: `${label} wants another permission for that. ${cure} It said: ${message}`,
    data,
  };
}

function failureOf({ spec, operation }: Cleared, response: ServiceResponse, reading: Reading & { kind: 'failed' }): Finished {
  const { status } = response;
  if (operation.effect === 'write' && status >= 500) return unknownOutcome(spec.label);
  if (operation.effect === 'write' && reading.cause === 'in_doubt') {
    const doubt = unknownOutcome(spec.label);
    return { ...doubt, message: `${doubt.message} It said: ${reading.message}`, data: reading.data };
  }
  const lead =
    reading.cause === 'rate_limit'
      ? `${spec.label} is limiting requests, so try again in a while.`
      : `${spec.label} could not do that.`;
  const message = reading.cure
    ? `${lead} ${reading.cure} ${spec.label} said: ${reading.message}`
    : `${lead} It said: ${reading.message}`;
  const isMissing = status === 404 || status === 410 || codesOf(response, reading.data).some((code) => NOT_FOUND.test(code));
  const notFound = isMissing && !reading.cure ? reading.message : undefined;
  return {
    kind: 'failed',
    code: 'service_error',
    message,
    data: reading.data,
    status,
    notFound,
    retryAfter: response.headers['retry-after'],
  };
}

/** RFC 6750, 3. The service lists every scope that would do, so more than one is a choice that is not ours to make. In MCP, all are needed. */
function scopesAsked({ headers }: ServiceResponse, { mcp }: Spec): string[] | undefined {
  const scopes = /\bscope="([^"]{1,500})"/.exec(headers['www-authenticate'] ?? '')?.[1]?.split(' ');
  return mcp || scopes?.length === 1 ? scopes : undefined;
}
