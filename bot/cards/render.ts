import type { ApprovalCard, Card, ConnectCard, Delivery, Message, Origin, TextCard } from '../../core/cards.ts';
import { bodiesOf } from '../../core/text/bodies.ts';
import { md } from '../../core/text/markdown.ts';
import { ag2Content } from './ag2.ts';
import { fileContent } from './file.ts';
import { newsOf, summaryOf, visible } from './wording.ts';

type Content = Record<string, unknown>;

/** The content of the `m.room.message` for a card. Sent anywhere but where it was asked, it says so and links back. */
export function render({ card, user, origin, tone }: Message, delivery: Delivery): Content {
  const here = origin?.room === delivery.room;
  if (card.kind === 'text' && card.file?.uploaded)
    return { ...fileContent(card.file.uploaded), 'm.mentions': {}, ...(here && { 'm.relates_to': replyTo(origin) }) };
  const paragraphs = [origin && !here ? privateHeader(origin, delivery) : '', ...paragraphsOf(card, delivery.url)];
  const content = {
    msgtype: tone === 'notice' ? 'm.notice' : 'm.text',
    ...bodiesOf(paragraphs.filter(Boolean).join('\n\n')),
    // Its presence also turns off the old rules by which a name or "@room" in the text would ping somebody.
    'm.mentions': tone === 'alert' ? { user_ids: [user] } : {},
    ...(card.kind === 'connect' && ag2Content(card, user)),
  };
  if (!delivery.replaces) return origin && here ? { ...content, 'm.relates_to': replyTo(origin) } : content;
  return {
    msgtype: content.msgtype,
    body: `* ${card.kind === 'text' ? content.body : summaryOf(card).status}`,
    'm.mentions': {},
    'm.new_content': content,
    'm.relates_to': { rel_type: 'm.replace', event_id: delivery.replaces },
  };
}

function replyTo({ event, thread }: Origin): Content {
  const reply = { 'm.in_reply_to': { event_id: event } };
  return thread ? { rel_type: 'm.thread', event_id: thread, is_falling_back: false, ...reply } : reply;
}

function link(label: string, url: string | undefined): string {
  return url ? `[${md`${label}`}](<${url}>)` : md`${label}`;
}

function privateHeader({ room, event }: Origin, { originName }: Delivery): string {
  const permalink = `https://matrix.to/#/${encodeURIComponent(room)}/${encodeURIComponent(event)}`;
  return `🔒 **Only visible to you** · ${link(`your message in ${originName ?? 'a shared room'}`, permalink)}`;
}

function paragraphsOf(card: Card, url: string | undefined): string[] {
  if (card.kind === 'text') return textParagraphs(card, url);
  return card.kind === 'connect' ? connectParagraphs(card, url) : approvalParagraphs(card);
}

function textParagraphs({ lead, markdown, link: last }: TextCard, url: string | undefined): string[] {
  return [md`${lead ?? ''}`, markdown, last ? `**${link(last.label, url)}**` : ''];
}

/** Stock clients have no buttons, so the card is a quote with one bold link in it. */
function connectParagraphs(card: ConnectCard, url: string | undefined): string[] {
  const { text, status, action } = summaryOf(card);
  const apps = card.apps.map(({ glyph, label }) => md`${glyph ?? '🔌'} **${label.trim()}**`).join(' · ');
  const lines = newsOf(card).map((line) => md`${line}`);
  if (!action) return [md`${text}`, `> ${apps}\n> ${md`${status}`}`, lines.join('\n')];
  return [
    md`${text}`,
    `> ${apps}\n> **${link(`${action} →`, url)}**`,
    md`${status} The link is yours alone, for 15 minutes.`,
    lines.join('\n'),
  ];
}

function approvalParagraphs(card: ApprovalCard): string[] {
  const { title, text, status } = summaryOf(card);
  const { tool, plain } = card.question;
  const details = card.question.details.map(({ name, value }) => md`> ${visible(name)}: ${visible(value)}`);
  const heading = md`> **${title.trim()}**` + (tool && !plain ? md` (${tool})` : '');
  return [md`${text}`, [heading, ...details].join('\n'), md`${status}`, card.lines.map((line) => md`${line.text}`).join('\n')];
}
