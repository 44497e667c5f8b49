import { type JsonObject, objectOf, textOf } from '../json.ts';
import type { Body } from './compiled.ts';
import { lineOf } from './prose.ts';
import { flattened, hasRules, membersOf, partsOf } from './schemas/composition.ts';
import { resolved } from './schemas/references.ts';
import { FILE, isFile, type SchemaReader } from './schemas/schemas.ts';

export function isJsonType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
}

function kindOf(mediaType: string, schema: JsonObject): Body['kind'] {
  if (isFile(schema)) return 'raw';
  if (isJsonType(mediaType)) return 'json';
  if (/^application\/x-www-form-urlencoded/i.test(mediaType)) return schema.type === 'string' ? 'raw' : 'form';
  if (/^multipart\/form-data/i.test(mediaType)) return schema.type === 'string' ? 'raw' : 'multipart';
  return /^(\*|application)\/\*/.test(mediaType) && schema.type !== 'string' ? 'json' : 'raw';
}

/** A field of a form that takes a file. `leaves` are the schemas that say so. */
interface FileField {
  leaves: JsonObject[];
  takesText: boolean;
}

interface Offer {
  mediaType: string;
  media: JsonObject;
  schema: JsonObject;
  kind: Body['kind'];
  files: Map<string, FileField>;
  rank: number;
}

/** Of the media types that an operation takes, the one that a caller with JSON in hand is best served by. */
export function readBody(root: JsonObject, requestBody: JsonObject, schemas: SchemaReader): Body | undefined {
  const offers = Object.entries(objectOf(requestBody.content)).map(([mediaType, value]): Offer => {
    const media = objectOf(value);
    const given = objectOf(media.schema);
    const schema = hasRules(given) ? given : (resolved(root, given) ?? {});
    const kind = kindOf(mediaType, flattened(root, schema));
    const files = kind === 'multipart' ? filesOf(root, schema) : new Map();
    const rank = { json: mediaType === 'application/json' ? 0 : 1, form: 3, multipart: files.size > 0 ? 2 : 4, raw: 5 }[kind];
    return { mediaType, media, schema, kind, files, rank };
  });
  const [best] = offers.sort((one, other) => one.rank - other.rank);
  if (!best) return undefined;
  const form = offers.find(({ files }) => files.size > 0);
  for (const { leaves } of form?.files.values() ?? []) for (const leaf of leaves) schemas.readAsFile(leaf);
  const body = bodyOf(best, requestBody, schemas);
  if (!form || form === best) return body;

  // JSON cannot hold a file. Where it has a field of that name for something else, such as a URL, text stays JSON.
  const [inJson, asFiles] = [new Map(propertiesOf(root, best.schema)), filesOf(root, best.schema)];
  const fields = [...form.files.keys()].filter((name) => !inJson.has(name) || asFiles.get(name)?.takesText === false);
  const withFiles = { body: bodyOf(form, requestBody, schemas), fields };
  if (form.schema === best.schema) return { ...body, withFiles };
  return { ...body, schema: { anyOf: [body.schema, withFiles.body.schema] }, withFiles };
}

function bodyOf({ kind, media, mediaType, files }: Offer, requestBody: JsonObject, schemas: SchemaReader): Body {
  const parts = new Map<string, Body['parts'][string]>();
  for (const [name, value] of Object.entries(objectOf(media.encoding))) {
    const encoding = objectOf(value);
    const style = textOf(encoding.style) || 'form';
    const styled = encoding.style !== undefined || encoding.explode !== undefined;
    parts.set(name, {
      serialization: styled ? { style, explode: Boolean(encoding.explode ?? style === 'form') } : undefined,
      contentType: /^[\w.+-]+\/[\w.+-]+/.exec(textOf(encoding.contentType))?.[0],
    });
  }
  for (const [name, { leaves, takesText }] of files) {
    const part = parts.get(name);
    const declared = /^[\w.+-]+\/[\w.+-]+$/.exec(textOf(leaves[0]?.contentMediaType))?.[0];
    parts.set(name, { ...part, contentType: part?.contentType ?? declared, file: takesText ? 'or text' : true });
  }

  const description = lineOf(requestBody.description, 300) || (kind === 'raw' ? `Sent as ${mediaType}.` : '');
  const concrete = /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/.test(mediaType);
  return {
    kind,
    mediaType: concrete ? mediaType : kind === 'json' ? 'application/json' : 'application/octet-stream',
    required: requestBody.required === true,
    schema: { ...(description && { description }), ...(kind === 'raw' ? FILE : schemas.read(media.schema)) },
    parts: Object.fromEntries(parts),
  };
}

function propertiesOf(root: JsonObject, schema: JsonObject): [string, unknown][] {
  return membersOf(root, schema).flatMap((member) => Object.entries(objectOf(member.properties)));
}

/** OpenAPI 3.1 marks a file by its media type alone. With an encoding, or as JSON, it is text. */
function isFilePart(raw: JsonObject): boolean {
  const type = textOf(raw.contentMediaType);
  return isFile(raw) || (type !== '' && !isJsonType(type) && !raw.contentEncoding && !raw.properties);
}

function filesOf(root: JsonObject, schema: JsonObject): Map<string, FileField> {
  const fields = propertiesOf(root, schema).flatMap(([name, property]): [string, FileField][] => {
    const forms = membersOf(root, objectOf(property), true);
    const leaves = forms.filter(isFilePart);
    // A `type: string` that holds beside a file's mark is that file's, and no other choice.
    const ofFiles = forms.map((form) => partsOf(root, form).all).filter((parts) => parts.some(isFilePart));
    const takesText = forms.some(
      (form) => !ofFiles.some((parts) => parts.includes(form)) && [form.type].flat().includes('string'),
    );
    return leaves.length > 0 ? [[name, { leaves, takesText }]] : [];
  });
  return new Map(fields);
}
