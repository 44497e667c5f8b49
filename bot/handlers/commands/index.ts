import { closest, distance } from 'fastest-levenshtein';
import { codeSpan } from '../../../core/text/markdown.ts';
import type { Turn } from '../turn.ts';
import { connect, disconnect, setDefault } from './accounts.ts';
import { answerYesOrNo } from './answers.ts';
import { pairBrowser, settings, signOut } from './browser.ts';
import { call } from './call.ts';
import { cancel } from './cancel.ts';
import type { Command } from './command.ts';
import { apps, help, status } from './overview.ts';
import { type CommandName, type Intent, intentOf, TYPED } from './reading/intent.ts';
import { panel, share } from './room.ts';
import { quietHours, rules, snooze, widensRules } from './rules.ts';
import { smallTalk } from './small-talk.ts';
import { switchAccount } from './switch.ts';
import { beginStay, endStay, timezone } from './timezone.ts';
import { level, makePrivate, makePublic, tools } from './tools.ts';
import { trust } from './trust.ts';
import { done } from './waiting.ts';

const always = (): boolean => true;

/** Of a command about connecting, a shared room gets nothing at all. Of the others, it is told that the answer is in the DM. */
export const COMMANDS: Record<CommandName, Command> = {
  connect: { reach: 'unseen', run: connect, widens: always },
  switch: { reach: 'unseen', run: switchAccount, widens: always },
  disconnect: { reach: 'unseen', run: disconnect },
  cancel: { reach: 'unseen', run: cancel, lane: 'cards' },
  done: { reach: 'unseen', run: done },
  yes: { reach: 'unseen', run: answerYesOrNo, lane: 'cards' },
  no: { reach: 'unseen', run: answerYesOrNo, lane: 'cards' },
  small_talk: { reach: 'unseen', run: smallTalk },
  pair: { reach: 'unseen', run: pairBrowser, lane: 'browsers' },
  panel: { reach: 'unseen', run: panel, widens: always },
  help: { reach: 'private', run: help },
  apps: { reach: 'private', run: apps },
  status: { reach: 'private', run: status, lane: 'status' },
  default: { reach: 'private', run: setDefault, widens: always },
  settings: { reach: 'private', run: settings },
  signout: { reach: 'private', run: signOut, lane: 'browsers', widens: always },
  tools: { reach: 'private', run: tools },
  level: { reach: 'private', run: level, lane: 'levels' },
  public: { reach: 'private', run: makePublic, lane: 'levels', widens: always },
  private: { reach: 'private', run: makePrivate, lane: 'levels' },
  call: { reach: 'private', run: call },
  share: { reach: 'private', run: share },
  timezone: { reach: 'private', run: timezone, widens: ({ args }) => args !== '' },
  stay: { reach: 'private', run: beginStay, widens: always },
  back: { reach: 'private', run: endStay, widens: always },
  trust: { reach: 'private', run: trust },
  rules: { reach: 'private', run: rules, widens: widensRules },
  snooze: { reach: 'private', run: snooze, widens: always },
  quiet: { reach: 'private', run: quietHours, widens: ({ args }) => args !== '' },
  mistyped: { reach: 'private', run: mistyped },
};

export function laneOf(text: string): Command['lane'] {
  const intent = intentOf(text);
  return intent && COMMANDS[intent.command].lane;
}

/** It reads as an answer to an approval. */
export function isYesOrNo(text: string): boolean {
  const { command, args } = intentOf(text) ?? {};
  return command === 'yes' || command === 'no' || (command === 'small_talk' && args === 'noted');
}

function mistyped(turn: Turn, { args }: Intent): Promise<void> {
  const word = args.slice(0, 30).toLowerCase();
  const nearest = closest(word, TYPED) as (typeof TYPED)[number];
  const meant = distance(word, nearest) <= 2 ? nearest : undefined;
  const advice = meant ? `did you mean \`!${meant}\`?` : '`!help` lists the ones that I have.';
  return turn.finish(async () => ({
    reach: meant ? COMMANDS[meant].reach : 'public',
    ending: 'not_understood',
    markdown: `I have no command ${codeSpan(`!${word}`)}: ${advice}`,
  }));
}
