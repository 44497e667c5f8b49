import { sizeLabel } from '../../core/files.ts';
import { md } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import type { Answer } from '../action.ts';
import { link, MORE, paragraphs, quotation } from '../layout.ts';
import type { Run } from '../run.ts';
import { Stopped } from '../stop.ts';
import { download, readText } from '../transfer.ts';
import { filesAction, type StoredFile } from './files.ts';
import { fileMeant, itemOf, saidFile, WHICH, whichFile } from './find.ts';

const PAGE = 5000;
/** A name that ends like a file's, and is no address. */
const ENDING =
  /^[^@/]*\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|[ct]sv|json|xml|ya?ml|html?|log|ics|png|jpe?g|gif|webp|heic|svg|mp[34]|m4a|wav|mov|zip|t?gz|tar|7z|bin)$/i;
/** Other things that say something. */
const NO_FILES = /\b(?:calendar|schedule|diary|inbox|e?mail|message|issue|weather|forecast|news|clock)\b/i;
const NOUN = '(file|document|doc|spreadsheet|sheet|presentation|slides|deck|pdf)';
const MAYBE_NOUN = '[file|document|doc|spreadsheet|sheet|presentation|slides|deck|pdf]';
const IN_DRIVE = '(from|in|on) drive';

function refuse({ name, url }: StoredFile, run: Run, why: string): never {
  throw new Stopped({
    kind: 'failed',
    markdown: paragraphs(md`“${name}” ${why}`, url && link(`Open it in ${run.app.spec.label}`, url)),
  });
}

export const sendFile = filesAction({
  id: 'files_send',
  about: 'Give the owner a file itself. It is sent along with the answer.',
  sample: 'send me NAME from my Drive',
  effect: 'read',
  gives: 'file',
  supplies: { gives: 'file', lead: 'send me' },
  slots: {
    ...WHICH,
    pdf: { type: 'choice', sets: true, about: 'export it as a PDF', choices: { pdf: 'as pdf,as a pdf,in pdf format,to pdf' } },
  },
  examples: [
    `=(send|give) me {item} ${MAYBE_NOUN}`,
    `=send {item} ${MAYBE_NOUN} (to me|here|to the chat|to this chat)`,
    `(download|export) {item} ${MAYBE_NOUN}`,
    `=(send me|download|export) {name} ${MAYBE_NOUN} ${IN_DRIVE}`,
    `=(get|fetch|give me) {name} ${MAYBE_NOUN} from drive`,
    `=(send me|download|export) {name} ${NOUN}`,
    `=(send me|download|export) ${NOUN} [titled] {name}`,
    '=(send me|download|export) {name} {pdf}',
  ],
  vague: ['=(send me|download) {name}'],
  isLikely: ({ name = '' }) => ENDING.test(name),
  also: 'my google',
  missing: (values) => whichFile(values),
  promise: (values) => `send you ${saidFile(values)}`,
  async run(values, app, run): Promise<Answer> {
    const found = await fileMeant(run, app, values);
    const how = app.fetch(found, values.pdf ?? 'file');
    if (found.type === 'folder') refuse(found, run, 'is a folder, and I send files one by one.');
    if (!how) return refuse(found, run, values.pdf ? 'can’t be had as a PDF.' : 'is of a kind that can’t be downloaded.');
    const file = await download(run, how.call, how.wanted);
    run.focus = itemOf(found, run);
    const content = { from: `“${clipped(found.name, 120)}” in ${run.app.spec.label}`, title: found.name, files: [file] };
    return { markdown: `Here is ${link(file.name, found.url)}, ${sizeLabel(file.size)}.`, files: [file], content };
  },
});

export const readFile = filesAction({
  id: 'files_read',
  about: 'Read the text of a document or a text file.',
  sample: 'read the document NAME',
  effect: 'read',
  gives: 'file',
  supplies: { gives: 'text', lead: 'read' },
  slots: WHICH,
  examples: [
    `read {item} ${MAYBE_NOUN}`,
    `=what does {item} ${MAYBE_NOUN} say`,
    `(text|content) of {item} ${MAYBE_NOUN}`,
    `=what does {name} ${NOUN} say`,
    `=what does {name} ${MAYBE_NOUN} in drive say`,
    `=read {name} ${MAYBE_NOUN} ${IN_DRIVE}`,
    `=(read|what is in|what is written in) {name} ${NOUN}`,
    `=(read|what is in) ${NOUN} [titled] {name}`,
  ],
  vague: ['=read {name}', '=what (does|do) {name} say'],
  isLikely: ({ name = '' }, keys) => ENDING.test(name) || (keys.has('say') && !NO_FILES.test(name)),
  also: 'out my google',
  missing: (values) => whichFile(values),
  promise: (values) => `read ${saidFile(values)}`,
  async run(values, app, run): Promise<Answer> {
    const found = await fileMeant(run, app, values);
    if (found.type === 'folder') refuse(found, run, 'is a folder. To list it, ask what is in that folder.');
    const how = app.fetch(found, 'text');
    const whole = how && (await readText(run, await download(run, how.call, { ...how.wanted, unshown: true })));
    if (whole === undefined) return refuse(found, run, 'is no plain text, so I can’t read it. I can send it to you.');
    const text = whole.replaceAll('\r\n', '\n').trim();
    run.focus = itemOf(found, run);
    const from = Number(run.cursor ?? 0);
    const to = endOfPage(text, from);
    const heading = `**${link(clipped(found.name, 200), found.url)}**${how?.part ? `, ${how.part}` : ''}`;
    const named = `“${clipped(found.name, 120)}” in ${run.app.spec.label}`;
    return {
      markdown: paragraphs(heading, quotation(text.slice(from, to)) || 'It has no text.', to < text.length && MORE),
      cursor: to < text.length ? to : undefined,
      content: run.settings.supplying
        ? { from: how?.part ? `${how.part} of ${named}` : named, title: found.name, text }
        : undefined,
    };
  },
});

/** At the end of a line or a word, where one is near. */
function endOfPage(text: string, from: number): number {
  const end = from + PAGE;
  if (end >= text.length) return text.length;
  const isInPair = /[\udc00-\udfff]/.test(text[end] ?? '');
  return ['\n', ' '].map((gap) => text.lastIndexOf(gap, end)).find((at) => at > from + PAGE / 2) ?? end - Number(isInPair);
}
