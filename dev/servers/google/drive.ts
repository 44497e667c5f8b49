// A stand-in for Drive's API, as strict as its discovery document.
import { type Context, Hono } from 'hono';
import { type Api, type Grant, googleError, needs, pageOf, type Quirks } from './api.ts';
import { type Drive, type DriveFile, OWN, parseQuery } from './drive-files.ts';

type Asked = Context<{ Variables: Grant }>;
type Json = Record<string, unknown>;

const FILES = '/drive/v3/files';
const LARGEST_EXPORT = 10 * 1024 * 1024;
const OFFICE = 'application/vnd.openxmlformats-officedocument.';
const EXPORTS: Record<string, string[]> = {
  [`${OWN}document`]: ['text/plain', 'application/pdf', `${OFFICE}wordprocessingml.document`],
  [`${OWN}spreadsheet`]: ['text/csv', 'application/pdf', `${OFFICE}spreadsheetml.sheet`],
  [`${OWN}presentation`]: ['text/plain', 'application/pdf', `${OFFICE}presentationml.presentation`],
};
const USUAL_FIELDS = 'kind,id,name,mimeType';
const ROLES = ['reader', 'commenter', 'writer'];

const LOOK = needs('drive', 'drive.file', 'drive.metadata', 'drive.metadata.readonly', 'drive.readonly');
const READ = needs('drive', 'drive.file', 'drive.readonly');
const WRITE = needs('drive', 'drive.file');

/** Thrown, so that a check can stand anywhere. */
class Refused extends Error {
  readonly response: Response;

  constructor(code: number, reason: string, message: string) {
    super(message);
    this.response = googleError(code, reason, message);
  }
}

const has = (c: Asked, ...names: string[]): boolean =>
  names.some((name) => c.get('scopes').includes(`https://www.googleapis.com/auth/${name}`));

/** Only the fields that are asked for. Throws for one that the resource does not have. */
function picked(value: unknown, fields: string): unknown {
  if (Array.isArray(value)) return value.map((each) => picked(each, fields));
  if (value === undefined || fields === '*') return value;
  const entries = Array.from(fields.matchAll(/(\w+)(?:\(((?:[^()]|\([^()]*\))*)\))?/g), ([, name = '', inner = '*']) => {
    if (!(name in (value as Json))) throw new Refused(400, 'invalidParameter', `Invalid field selection ${name}`);
    return [name, picked((value as Json)[name], inner)];
  });
  return Object.fromEntries(entries);
}

const answer = (c: Asked, value: Json, usual: string): Response => Response.json(picked(value, c.req.query('fields') ?? usual));

/** A simple upload has no name. A multipart one has JSON before the file. */
async function uploadIn(c: Asked): Promise<{ about: Json; type: string; bytes: Buffer }> {
  const [body, type] = [Buffer.from(await c.req.arrayBuffer()), c.req.header('content-type') ?? ''];
  if (c.req.query('uploadType') === 'media') return { about: {}, type, bytes: body };
  const boundary = `--${/^multipart\/related; ?boundary="?([^";]+)/.exec(type)?.[1]}`;
  const [second, end] = [body.indexOf(`\r\n${boundary}\r\n`), body.lastIndexOf(`\r\n${boundary}--`)];
  const content = body.indexOf('\r\n\r\n', second) + 4;
  const [, json] = /^--.*\r\ncontent-type: application\/json.*\r\n\r\n([\s\S]*)$/i.exec(body.toString('utf8', 0, second)) ?? [];
  const [, media] = /content-type: ([^;\r]+)/i.exec(body.toString('latin1', second, content)) ?? [];
  if (c.req.query('uploadType') !== 'multipart' || !json || !media || end < content)
    throw new Refused(400, 'badContent', 'Malformed multipart body.');
  return { about: JSON.parse(json), type: media, bytes: body.subarray(content, end) };
}

export function driveApi(drive: Drive, quirks: Quirks): Api {
  const api: Api = new Hono();
  api.onError((error) => (error instanceof Refused ? error.response : googleError(400, 'invalid', error.message)));

  const seenBy = (c: Asked): DriveFile[] =>
    drive.files
      .filter(
        ({ account, inSharedDrive }) =>
          account === c.get('account') &&
          (!inSharedDrive || c.req.query('supportsAllDrives') === 'true' || c.req.path.endsWith('/export')),
      )
      .filter(({ isOurs }) => isOurs || has(c, 'drive', 'drive.readonly', 'drive.metadata', 'drive.metadata.readonly'));

  function fileAt(c: Asked, use?: 'read' | 'write', id = c.req.param('id')): DriveFile {
    const file = seenBy(c).find((each) => each.id === id);
    if (!file) throw new Refused(404, 'notFound', `File not found: ${id}.`);
    if (use && !file.isOurs && !has(c, 'drive', use === 'read' ? 'drive.readonly' : 'drive'))
      throw new Refused(403, 'appNotAuthorizedToFile', `The user has not granted the app 1 ${use} access to the file ${id}.`);
    if (use === 'write' && file.sharedAs === 'reader')
      throw new Refused(403, 'insufficientFilePermissions', 'The user does not have sufficient permissions for this file.');
    return file;
  }

  const resourceOf = ({ id, name, type, size, bytes, modified, parent, starred, trashed, target }: DriveFile): Json => ({
    kind: 'drive#file',
    id,
    name,
    mimeType: type,
    size: type === `${OWN}folder` || target ? undefined : String(size ?? bytes.length),
    modifiedTime: modified,
    parents: [parent ?? 'root'],
    starred: starred ?? false,
    trashed: trashed ?? false,
    webViewLink: `https://drive.google.com/${type === `${OWN}folder` ? `drive/folders/${id}` : `file/d/${id}/view`}`,
    shortcutDetails: target && { targetId: target, targetMimeType: drive.files.find((each) => each.id === target)?.type },
  });

  function create(c: Asked, about: Json, type: string, content?: Buffer): Response {
    const {
      name = 'Untitled',
      mimeType = type,
      parents: [parent, other] = [],
    } = about as { name?: string; mimeType?: string; parents?: string[] };
    if (other) throw new Refused(403, 'cannotAddParent', 'Increasing the number of parents is not allowed.');
    const folder = parent && parent !== 'root' ? fileAt(c, undefined, parent) : undefined;
    if (folder && folder.type !== `${OWN}folder`)
      throw new Refused(403, 'parentNotAFolder', 'The specified parent is not a folder.');
    if (folder?.sharedAs === 'reader')
      throw new Refused(403, 'insufficientParentPermissions', 'Insufficient permissions for the specified parent.');
    const sample = { account: c.get('account'), name, type: mimeType, content, parent, inSharedDrive: folder?.inSharedDrive };
    return answer(c, resourceOf(drive.add(sample, true)), USUAL_FIELDS);
  }

  api.get(FILES, LOOK, (c) => {
    const { q = '', corpora, orderBy, pageSize = '100', includeItemsFromAllDrives: included } = c.req.query();
    if (corpora === 'allDrives' && included !== 'true')
      throw new Refused(403, 'includeItemsFromAllDrivesRequired', 'The includeItemsFromAllDrives parameter must be set to true.');
    const incompleteSearch = corpora === 'allDrives' && drive.givesUp;
    const searched = seenBy(c).filter(({ inSharedDrive }) => !inSharedDrive || (corpora === 'allDrives' && !incompleteSearch));
    const found = searched.filter(parseQuery(q));
    if (orderBy?.endsWith('Time desc')) found.sort((one, other) => other.modified.localeCompare(one.modified));
    const { page, nextPageToken } = pageOf(c, found, Number(pageSize), quirks);
    const list = { kind: 'drive#fileList', nextPageToken, incompleteSearch, files: page.map(resourceOf) };
    return answer(c, list, `kind,nextPageToken,incompleteSearch,files(${USUAL_FIELDS})`);
  });
  api.get(`${FILES}/:id`, LOOK, (c) => {
    if (c.req.query('alt') !== 'media') return answer(c, resourceOf(fileAt(c)), USUAL_FIELDS);
    const { type, bytes } = fileAt(c, 'read');
    if (type.startsWith(OWN))
      throw new Refused(
        403,
        'fileNotDownloadable',
        'Only files with binary content can be downloaded. Use Export with Docs Editors files.',
      );
    return new Response(bytes as Uint8Array<ArrayBuffer>, { headers: { 'content-type': type } });
  });
  api.get(`${FILES}/:id/export`, READ, (c) => {
    const [{ type, bytes, size }, as = ''] = [fileAt(c, 'read'), c.req.query('mimeType')];
    if (!EXPORTS[type]) throw new Refused(403, 'fileNotExportable', 'Export only supports Docs Editors files.');
    if (!EXPORTS[type].includes(as)) throw new Refused(400, 'badRequest', 'The requested conversion is not supported.');
    if ((size ?? bytes.length) > LARGEST_EXPORT)
      throw new Refused(403, 'exportSizeLimitExceeded', 'This file is too large to be exported.');
    // Nothing is converted here: every format holds the text. Google's plain text has a byte order mark and CRLF.
    const text = as === 'text/plain' ? `\ufeff${bytes.toString().replaceAll('\n', '\r\n')}` : bytes.toString();
    return new Response(text, { headers: { 'content-type': as } });
  });
  api.post(FILES, WRITE, async (c) => create(c, await c.req.json(), 'application/octet-stream'));
  api.post(`/upload${FILES}`, WRITE, async (c) => {
    const { about, type, bytes } = await uploadIn(c);
    return create(c, about, type, bytes);
  });
  api.patch(`${FILES}/:id`, WRITE, async (c) => {
    const file = fileAt(c, 'write');
    const { name = file.name, starred = file.starred, trashed = file.trashed } = await c.req.json();
    return answer(c, resourceOf(Object.assign(file, { name, starred, trashed })), USUAL_FIELDS);
  });

  const permissionOf = (each: DriveFile['permissions'][number]): Json => ({ kind: 'drive#permission', type: 'user', ...each });
  const roleIn = ({ role }: Json): string => {
    if (!ROLES.includes(role as string)) throw new Refused(400, 'invalid', 'The specified permission role is invalid.');
    return role as string;
  };
  api.get(`${FILES}/:id/permissions`, LOOK, (c) => {
    const { page, nextPageToken } = pageOf(c, fileAt(c).permissions, 100, quirks);
    return answer(c, { nextPageToken, permissions: page.map(permissionOf) }, 'nextPageToken,permissions(kind,id,type,role)');
  });
  api.post(`${FILES}/:id/permissions`, WRITE, async (c) => {
    const [file, given] = [fileAt(c, 'write'), await c.req.json()];
    const { type, emailAddress = '' } = given;
    if (type !== 'user' || !/^[^@\s]+@[^@\s]+\.\w+$/.test(emailAddress))
      throw new Refused(400, 'invalid', 'The specified emailAddress is invalid or not applicable for the given permission type.');
    if (emailAddress.endsWith('.invalid'))
      throw new Refused(400, 'invalidSharingRequest', 'Bad Request. User message: "Sorry, you cannot share with this address."');
    const known = file.permissions.find((each) => each.emailAddress === emailAddress);
    const permission = Object.assign(known ?? { id: `to-${emailAddress}`, emailAddress }, { role: roleIn(given) });
    if (!known) file.permissions.push(permission);
    return answer(c, permissionOf(permission), 'kind,id,type,role');
  });
  api.on(['PATCH', 'DELETE'], `${FILES}/:id/permissions/:permission`, WRITE, async (c) => {
    const { permissions } = fileAt(c, 'write');
    const found = permissions.find(({ id }) => id === c.req.param('permission'));
    if (!found) throw new Refused(404, 'notFound', `Permission not found: ${c.req.param('permission')}.`);
    if (c.req.method === 'PATCH')
      return answer(c, permissionOf(Object.assign(found, { role: roleIn(await c.req.json()) })), 'kind,id,type,role');
    permissions.splice(permissions.indexOf(found), 1);
    return c.body(null, 204);
  });
  return api;
}
