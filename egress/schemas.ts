import * as z from 'zod';
import { Refusal } from '../core/refusal.ts';

const text = z.string();
const texts = z.record(text, text);
/** Where a secret is placed. Formats hold `{field}` or `{token}`; one that names an empty field is left out. */
const placed = z.array(z.object({ name: text.min(1), format: text }));

/** Everything that decides where a connection's secrets go, as of the moment of connecting. */
export const bindingSchema = z.object({
  workspace: text,
  /** The connection's id. */
  connection: text,
  /** The connection's name, for placeholders: `{{name.field}}`. */
  name: text,
  /** Lower-case, with plain fields already filled in; a port only where it is not the scheme's own. */
  hosts: z.array(text),
  /** The plain fields. */
  fields: texts,
  headers: placed,
  query: placed,
  basic: z.object({ username: text, password: text }).optional(),
  /** An exchange whose access token becomes `{token}`. */
  token: z.object({ url: text, form: texts }).optional(),
  oauth: z
    .object({
      tokenUrl: text,
      revokeUrl: text.optional(),
      /** Absent for RFC 7009. */
      revokeStyle: z.literal('github').optional(),
      /**
       * `operator`: the egress looks the secret up under `provider` in its own settings, and sends it only to the URLs listed there.
       * `owner`: the secret, if the client has one, is the credential's sealed `client_secret`.
       * `registered`: likewise, but the egress made the client at `url`. Until the `register` grant, its id is empty.
       */
      client: z.discriminatedUnion('from', [
        z.object({ from: z.literal('operator'), provider: text, id: text }),
        z.object({ from: z.literal('owner'), id: text }),
        z.object({ from: z.literal('registered'), url: text, id: text }),
      ]),
      clientAuth: z.enum(['body', 'basic']),
      tokenBody: z.enum(['form', 'json']),
      /** The key under which the token answer is nested, if it is. */
      tokenPath: text.optional(),
      /** What the tokens are for (RFC 8707). */
      resource: text.optional(),
      /** Asked for beyond the spec's, because calls lacked them. The next sign-in asks for them again. */
      addedScopes: z.array(text).optional(),
    })
    .optional(),
});

const workspace = text.min(1);
/** An account's sealed secrets. OAuth tokens are the fields `token` and `refresh_token`. */
const credential = z.object({
  v: z.literal(1),
  /** The id of the master key that opens it. */
  key: text,
  /** A `Binding` as JSON. These exact characters are authenticated by every seal, so it is never parsed and written again. */
  binding: text,
  /** Field name to sealed value. */
  secrets: texts,
});

export const orderSchemas = {
  publicKey: z.object({ workspace }),
  call: z.object({
    workspace,
    credential,
    request: z.object({
      method: text,
      url: text,
      headers: texts,
      body: text.optional(),
      bodyEncoding: z.literal('base64').optional(),
    }),
    /** A read may be sent again, as after `Retry-After`. A write never is. */
    effect: z.enum(['read', 'write']),
    preview: z.boolean().optional(),
    /** The id of a JSON-RPC request. An event stream is read only as far as the response to it, which becomes the body. */
    rpcId: text.optional(),
    /** A successful answer is a file, or JSON with one in base64 under `field`. It comes back unaltered, or is refused. */
    download: z.object({ field: text.optional() }).optional(),
    /** The request's body, in pieces, where that holds files. It travels beside the JSON. */
    upload: z.array(z.custom<Uint8Array>(ArrayBuffer.isView)).optional(),
  }),
  exchange: z.object({
    workspace,
    credential,
    grant: z.discriminatedUnion('type', [
      z.object({
        type: z.literal('code'),
        code: text,
        verifier: text,
        redirectUri: text,
        /** Further connections with the same client, for each of which the tokens are sealed too. */
        together: z.array(credential).max(10).optional(),
      }),
      z.object({ type: z.literal('refresh') }),
      // Runs the binding's `token` exchange, to try its key. The token stays in the egress.
      z.object({ type: z.literal('token') }),
      z.object({ type: z.literal('revoke') }),
      // Gives a credential whose binding names the new client, and whose only secret is that client's.
      z.object({
        type: z.literal('register'),
        redirectUri: text,
        method: z.enum(['none', 'client_secret_post', 'client_secret_basic']),
        scope: text.optional(),
      }),
    ]),
  }),
  fetch: z.object({ url: text, direct: z.boolean().optional() }),
  reseal: z.object({ workspace, credential }),
  compare: z.object({ workspace, credential, others: z.array(credential).max(100) }),
};

/** Names the part that does not read, and never quotes it. */
export function parseJson<T>(schema: z.ZodType<T>, json: string, what: string): T {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new Refusal('invalid', `The ${what} is not JSON.`);
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new Refusal('invalid', `The ${what} does not read at "${error.issues[0]?.path.join('.')}": ${error.issues[0]?.message}.`);
}

export function parseUrl(url: string, what: string): URL {
  const parsed = URL.parse(url);
  if (!parsed) throw new Refusal('invalid', `The ${what} is not a whole URL, such as https://api.example.org/v1.`);
  return parsed;
}
