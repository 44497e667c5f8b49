import * as z from 'zod';
import { listOf, objectOf, textOf } from '../../catalog/json.ts';
import { decodeEntities } from '../../core/text/entities.ts';
import { escapeMarkdown } from '../../core/text/markdown.ts';
import { clipped } from '../../core/text/plain.ts';
import { link } from '../layout.ts';

const text = z.string().nullish();
const attachment = z.object({ pretext: text, title: text, text, fallback: text, blocks: z.unknown().optional() });

export const messageSchema = z.object({
  ts: text,
  text,
  user: text,
  username: text,
  bot_profile: z.object({ name: text }).nullish(),
  attachments: z.array(attachment).nullish(),
  blocks: z.unknown().optional(),
  files: z.array(z.object({ name: text, title: text })).nullish(),
  permalink: text,
  channel: z.object({ id: text, name: text, is_im: z.boolean().optional() }).optional().catch(undefined),
});

export type Message = z.infer<typeof messageSchema>;

/** The names of people and channels, by id. */
export type Names = ReadonlyMap<string, string>;

/** Slack escapes every other angle bracket. */
const TAG = /<([^<>|]+)(?:\|([^<>]*))?>/;

function textsIn(blocks: unknown): string[] {
  return listOf(blocks).flatMap((block) => {
    const { text: inner, fields, elements, type } = objectOf(block);
    return type === 'actions'
      ? []
      : typeof inner === 'string'
        ? [inner]
        : textsIn([inner ?? [], fields ?? [], elements ?? []].flat());
  });
}

/** All that a message says, in Slack's own markup. */
export function wordsIn({ text: own, blocks, attachments, files }: Message): string {
  const attached = (attachments ?? []).flatMap((each) => {
    const parts = [each.pretext, each.title, each.text, ...textsIn(each.blocks)].filter(Boolean);
    return parts.length > 0 ? parts : [each.fallback];
  });
  const shared = (files ?? []).map(({ name, title }) => `(file: ${(title ?? name ?? 'no name').replaceAll('<', '&lt;')})`);
  return [...(own ? [own] : textsIn(blocks)), ...attached, ...shared].filter(Boolean).join('\n');
}

/** The ids of its author and of the people whom it mentions. */
export function peopleIn(message: Message): string[] {
  const mentioned = Array.from(wordsIn(message).matchAll(/<@(\w+)>/g), ([, id = '']) => id);
  return [...(message.user ? [message.user] : []), ...mentioned];
}

function tagText(target: string, label: string | undefined, names: Names): string {
  const [sign = '', id] = [target[0], target.slice(1)];
  if (sign === '@' || sign === '#') return sign + (names.get(id) ?? (label || id));
  return label || (sign === '!' ? `@${id}` : target.replace(/^mailto:/, ''));
}

/** One line of Slack's markup as Markdown, with at most `most` characters to read. */
export function markdownOf(line: string, names: Names, most = Infinity): string {
  const parts = line.split(TAG);
  let [markdown, left] = ['', most];
  for (let at = 0; at < parts.length && left > 0; at += at % 3 === 0 ? 1 : 2) {
    const [part, isTag] = [textOf(parts[at]), at % 3 === 1];
    const words = decodeEntities(isTag ? tagText(part, parts[at + 1], names) : part);
    const shown = words.length > left ? clipped(words, left) : words;
    left -= words.length;
    markdown += isTag ? link(shown, decodeEntities(part)) : escapeMarkdown(shown);
  }
  return markdown;
}
