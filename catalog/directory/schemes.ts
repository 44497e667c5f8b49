import { type JsonObject, listOf, objectOf, textOf } from '../json.ts';
import { rawOperationsOf } from './servers.ts';

const FLOWS: Record<string, string> = { accessCode: 'authorizationCode', application: 'clientCredentials' };

/** With Swagger 2's security definitions where, and as, OpenAPI 3 has them. */
export function fromSwagger(root: JsonObject): JsonObject {
  const schemes = Object.entries(objectOf(root.securityDefinitions)).map(([id, each]) => {
    const scheme = objectOf(each);
    if (scheme.type === 'basic') return [id, { type: 'http', scheme: 'basic' }];
    return [id, scheme.type === 'oauth2' ? { type: 'oauth2', flows: { [FLOWS[textOf(scheme.flow)] ?? '']: scheme } } : scheme];
  });
  return { ...root, components: { securitySchemes: Object.fromEntries(schemes) } };
}

/** Where a token in `Authorization` does by itself, the owner is asked for no password and no other key. OAuth stays on offer. */
export function withOneKey(root: JsonObject): JsonObject {
  const schemes = Object.entries(objectOf(objectOf(root.components).securitySchemes));
  const requirements = rawOperationsOf(root).flatMap(({ security }) => listOf(security ?? root.security).map(objectOf));
  const standsAlone = (id: string): boolean =>
    requirements.length === 0 || requirements.some((each) => Object.keys(each).length === 1 && id in each);
  const [id, scheme] = schemes.find(([each, one]) => isToken(objectOf(one)) && standsAlone(each)) ?? [];
  if (!id) return root;
  const oauth = schemes.filter(([, each]) => objectOf(objectOf(each).flows).authorizationCode);
  const token = { ...objectOf(scheme), prefix: prefixIn(textOf(objectOf(scheme).description).slice(0, 1000)) };
  return { ...root, components: { securitySchemes: Object.fromEntries([[id, token], ...oauth]) } };
}

function isToken({ type, scheme, name, in: place }: JsonObject): boolean {
  if (type === 'http') return /^bearer$/i.test(textOf(scheme));
  return type === 'apiKey' && place === 'header' && /^authorization$/i.test(textOf(name));
}

/** The word before the key, which OpenAPI has no place for but the description. */
function prefixIn(description: string): string | undefined {
  const quoted = /\b(?:prepend|prefix|preced)[^.]*?["'`](\w{2,20}) ?["'`]/i.exec(description);
  return (quoted ?? /\b(Bearer|Token) [<{[]/i.exec(description))?.[1];
}
