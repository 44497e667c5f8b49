import { md } from '../../core/text/markdown.ts';
import type { Answer } from '../action.ts';
import type { Write } from '../calls.ts';
import { link, paragraphs, rows } from '../layout.ts';
import { addressesOf, personLabel } from '../people.ts';
import type { Person } from '../run.ts';
import type { Slot } from '../slots.ts';
import { type Access, type FilesApp, filesAction, ROLES, type Role } from './files.ts';
import { FILE, fileMeant, itemOf, saidFile, WHICH, whichFile } from './find.ts';

const MAYBE_FILE = `[${FILE.slice(1, -1)}]`;

export const SHARING = {
  to: { type: 'person', many: true, sets: true, about: 'whom to share it with, by name or address' },
  role: {
    type: 'choice',
    sets: true,
    about: 'what they may do; view if left out',
    choices: {
      view: 'as viewer,as a viewer,as viewers,read only,read-only,view only,to view,view access,read access',
      comment: 'as commenter,as a commenter,as commenters,to comment,for comments,comment access',
      edit: 'as editor,as an editor,as editors,to edit,for editing,edit access,write access,so they can edit,so she can edit,so he can edit',
    },
  },
} as const satisfies Record<string, Slot>;

const addresses = (people: readonly Person[]): string => people.map(({ address }) => address).join(', ');

/** The rows of a card. */
export function sharingRows(people: readonly Person[], role: Role): Record<string, string | false> {
  const isShared = people.length > 0;
  return { 'Share with': people.map(personLabel).join(', '), 'They may': isShared && `${role} it, and are told so by mail` };
}

export function shareCalls(app: FilesApp, id: string, people: readonly Person[], role: Role): Write[] {
  return people.map(({ address }) => ({ ...app.share(id, address, role), label: `sharing it with ${address}` }));
}

export const whoMay = (people: readonly Person[], role: Role): string => md`${addresses(people)} may now ${role} it.`;

export const shareFile = filesAction({
  id: 'files_share',
  about: 'Share a file or a folder with people.',
  sample: 'share NAME with ada@example.org',
  effect: 'write',
  gives: 'file',
  slots: { ...WHICH, ...SHARING },
  examples: [
    `share {item} ${MAYBE_FILE} [with {to}]`,
    `share {name} ${MAYBE_FILE} [from my drive|in my drive] with {to}`,
    `share ${FILE} [titled] {name} [with {to}]`,
    `give {to} (access|{role}) to ({item}|{name}) ${MAYBE_FILE}`,
  ],
  missing: (values) =>
    whichFile(values) ?? (values.to ? undefined : { slot: 'to', question: 'With whom? Give a name or an address.' }),
  promise: (values) => `share ${saidFile(values)}${values.to ? ` with ${values.to.join(' and ')}` : ''}`,
  async run({ to, role = 'view', ...which }, app, run): Promise<Answer> {
    const file = await fileMeant(run, app, which);
    const everyone = await addressesOf(run, 'to', to);
    const known = await app.accessTo(run, file.id);
    const before = ({ address }: Person): Access | undefined =>
      known.find((each) => each.address.toLowerCase() === address.toLowerCase());
    // Sharing again must never take away what somebody may do.
    const already = everyone.filter((person) => ROLES.indexOf(before(person)?.role as Role) >= ROLES.indexOf(role));
    const people = everyone.filter((person) => !already.includes(person));
    const unchanged = already.length > 0 && md`${addresses(already)} may ${role} “${file.name}” already.`;
    run.focus = itemOf(file, run);
    if (people.length === 0) return { markdown: paragraphs(unchanged) };

    const what = file.type === 'folder' ? { 'Folder, with all that is in it': file.name } : { File: file.name };
    const card = {
      summary: `Share a ${file.type === 'folder' ? 'folder' : 'file'}`,
      details: rows({ ...what, ...sharingRows(people, role) }),
    };
    const answers = await run.write(card, shareCalls(app, file.id, people, role));
    run.undoWith({
      summary: 'Take back the access that you gave',
      details: rows({ ...what, From: addresses(people) }),
      calls: people.map((person, at) => ({ ...app.unshare(file.id, answers[at]?.data, before(person)), label: person.address })),
      markdown: md`Took back the access to “${file.name}” that you gave ${addresses(people)}.`,
    });
    return { markdown: paragraphs(`Shared ${link(file.name, file.url)}. ${whoMay(people, role)}`, unchanged) };
  },
});
