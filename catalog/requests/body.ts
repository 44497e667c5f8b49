import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import type { Composed } from '../../core/files.ts';
import type { ServiceRequest } from '../../core/http.ts';
import { digest } from '../../core/ids.ts';
import { Refusal } from '../../core/refusal.ts';
import { isJsonType } from '../documents/bodies.ts';
import type { Body } from '../documents/compiled.ts';
import { isNested, isObject, type JsonObject, objectOf, own, stringifyJson, textOf } from '../json.ts';
import { inlineText, pairsOf, scalarText } from './styles.ts';

interface Payload extends Pick<ServiceRequest, 'body' | 'bodyEncoding' | 'parts'> {
  contentType: string;
}

interface Part {
  headers: string[];
  content: Buffer;
}

const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/;
const JSON_PART = 'Content-Type: application/json; charset=UTF-8';

const fileRef = z.object({ digest: z.string(), name: z.string(), type: z.string(), size: z.number() });
const composedShape = z.strictObject({
  content_type: z.string().regex(MEDIA_TYPE),
  parts: z.array(z.union([z.string(), z.strictObject({ file: fileRef, as: z.literal('base64').optional() })])),
});

export function isComposed(value: unknown): value is Composed {
  return isObject(value) && 'parts' in value && composedShape.safeParse(value).success;
}

/** Without a file in it, it is a body like any other. */
function composedPayload({ content_type: contentType, parts }: Composed): Payload {
  return parts.every((part) => typeof part === 'string') ? { contentType, body: parts.join('') } : { contentType, parts };
}

export function encodeBody(body: Body, value: unknown): Payload {
  if (body.withFiles && givesFile(body.withFiles, value)) return encodeBody(body.withFiles.body, value);
  if (body.kind === 'json') return { contentType: body.mediaType, body: stringifyJson(value) };
  if (body.kind === 'raw') {
    if (isComposed(value)) return composedPayload(value);
    const file = fileOf(value, 'body');
    return payloadOf(file.contentType ?? body.mediaType, file.content);
  }
  if (!isObject(value)) throw new Refusal('invalid', 'body must be an object.');
  if (body.kind === 'multipart') return multipart('form-data', formParts(body, value));
  const pairs = Object.entries(value).flatMap(([name, item]) => {
    const { serialization, contentType = '' } = own(body.parts, name) ?? {};
    const usual = isJsonType(contentType) ? 'json' : isObject(item) ? 'deepObject' : 'form';
    return pairsOf(name, item, serialization ?? { style: usual, explode: true });
  });
  return { contentType: body.mediaType, body: pairs.join('&') };
}

const isFileObject = (value: unknown): boolean => isObject(value) && ('base64' in value || 'text' in value);

function givesFile({ body, fields }: NonNullable<Body['withFiles']>, value: unknown): boolean {
  return Object.entries(objectOf(value)).some(
    ([name, given]) =>
      own(body.parts, name)?.file &&
      [given].flat().some((item) => isFileObject(item) || (typeof item === 'string' && fields.includes(name))),
  );
}

/** Google's `uploadType=multipart`: the JSON body, then the file. */
export function encodeUpload(metadata: unknown, media: unknown): Payload {
  const about = stringifyJson(metadata ?? {});
  if (isComposed(media)) {
    // Each file's digest is among what is hashed, so no file can hold the boundary either.
    const boundary = digest(about + stringifyJson(media)).slice(0, 40);
    const head = `--${boundary}\r\n${JSON_PART}\r\n\r\n${about}\r\n--${boundary}\r\nContent-Type: ${media.content_type}\r\n\r\n`;
    const parts = [head, ...media.parts, `\r\n--${boundary}--\r\n`];
    return composedPayload({ content_type: `multipart/related; boundary=${boundary}`, parts });
  }
  const { content, contentType = 'application/octet-stream' } = fileOf(media, 'media');
  return multipart('related', [
    { headers: [JSON_PART], content: Buffer.from(about) },
    { headers: [`Content-Type: ${contentType}`], content },
  ]);
}

function fileOf(value: unknown, path: string): { content: Buffer; filename?: string; contentType?: string } {
  if (!isObject(value)) return { content: Buffer.from(scalarText(value)) };
  const [base64, contentType] = [textOf(value.base64).replace(/\s/g, ''), textOf(value.content_type)];
  if (!/^[\w+/-]*={0,2}$/.test(base64)) throw new Refusal('invalid', `${path}.base64 is not base64.`);
  if (contentType && !MEDIA_TYPE.test(contentType)) {
    throw new Refusal('invalid', `${path}.content_type must be a media type such as image/png.`);
  }
  const content = base64 ? Buffer.from(base64, 'base64') : Buffer.from(textOf(value.text));
  return { content, filename: textOf(value.filename) || undefined, contentType: contentType || undefined };
}

/** As browsers do it (HTML, "multipart/form-data encoding algorithm"). */
function quoted(name: string): string {
  return `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
}

function formParts(body: Body, fields: JsonObject): Part[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const { file, contentType, serialization } = own(body.parts, name) ?? {};
    const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
    const items = (): unknown[] => {
      if (!Array.isArray(value) || file) return [value].flat();
      if (serialization && !serialization.explode) return [inlineText(name, value, serialization, String)];
      return isJsonType(contentType ?? '') ? [value] : value;
    };
    return items()
      .filter((item) => item !== null)
      .map((item): Part => {
        if (file === true || (file && isFileObject(item))) {
          const given = fileOf(item, `body.${name}`);
          const type = given.contentType ?? contentType ?? 'application/octet-stream';
          return {
            headers: [`${disposition}; filename=${quoted(given.filename ?? name)}`, `Content-Type: ${type}`],
            content: given.content,
          };
        }
        const type = (file ? undefined : contentType) ?? (isNested(item) ? 'application/json' : undefined);
        return { headers: type ? [disposition, `Content-Type: ${type}`] : [disposition], content: Buffer.from(scalarText(item)) };
      });
  });
}

/** The boundary is a hash of the parts: no part can hold it, and the same call always gives the same bytes. */
function multipart(subtype: string, parts: Part[]): Payload {
  const blocks = parts.map(({ headers, content }) => Buffer.concat([Buffer.from(`${headers.join('\r\n')}\r\n\r\n`), content]));
  const boundary = digest(Buffer.concat(blocks)).slice(0, 40);
  const framed = blocks.flatMap((block) => [Buffer.from(`--${boundary}\r\n`), block, Buffer.from('\r\n')]);
  return payloadOf(`multipart/${subtype}; boundary=${boundary}`, Buffer.concat([...framed, Buffer.from(`--${boundary}--\r\n`)]));
}

function payloadOf(contentType: string, bytes: Buffer): Payload {
  return isUtf8(bytes)
    ? { contentType, body: bytes.toString() }
    : { contentType, body: bytes.toString('base64'), bodyEncoding: 'base64' };
}
