import { standingOf } from '../../../catalog/catalog.ts';
import { listAccounts } from '../../../connections/accounts/accounts.ts';
import { codeSpan, md } from '../../../core/text/markdown.ts';
import { approvalLine, summaryOf } from '../../cards/wording.ts';
import { unfinishedCards } from '../../state/cards.ts';
import { cardApp, unknownApp } from '../app-names.ts';
import type { Turn } from '../turn.ts';
import { settingsLink } from './browser.ts';
import type { Intent } from './reading/intent.ts';
import { ruleList } from './rules.ts';
import { protectionLine } from './trust.ts';

const HELP = `Ask me for something, such as “what’s on my calendar tomorrow?”. If it needs an app that isn’t connected, I’ll send you a card and finish once you’ve signed in.

**Apps**
- \`!apps [words]\` the apps that I know
- \`!status\` what is connected, and what I’m waiting for
- \`!connect APP\`, \`!switch APP\`, \`!default APP ACCOUNT\`
- \`!connect URL\` a remote MCP server, an OpenAPI document or a GraphQL endpoint
- \`!cancel\`, \`!cancel all\` drop what is waiting or under way

**Later**
- “remind me at 5pm to call Kim”, “tell me when I get mail from Kim”, “brief me every weekday at 8am”
- \`!rules\` list them; \`!rules pause|resume|end NUMBER\`, \`!snooze\`, \`!quiet 10pm to 7am\`

**Tools**
- \`!tools WORDS\` find a tool
- \`!level TOOL deny|ask|allow\` what it may do; \`*\` stands for any text
- \`!call TOOL key=value\` run one
- \`!public TOOL\`, \`!private TOOL\` whether a shared room may see its answers

**You**
- \`!share\` in reply to an answer: post it in the room that asked
- \`!timezone ZONE\`, or “I’m in New York this week”
- \`!settings\`, \`!signout\`
- \`!trust\` whether only your verified devices speak for you
- \`!panel\` in a shared room: show your private cards beside it`;

export function help(turn: Turn): Promise<void> {
  return turn.finish(async () => ({ reach: 'private', markdown: HELP }));
}

const MOST_LISTED = 25;

export function apps(turn: Turn, { args }: Intent): Promise<void> {
  const { context, workspace } = turn;
  const { catalog } = context;
  const found = catalog.search(args);
  if (found.length === 0) throw unknownApp(context, args);
  return turn.finish(async (tx) => {
    const accounts = await listAccounts(tx.db, workspace.id);
    const lines = found.slice(0, MOST_LISTED).map((app) => {
      const { name, spec } = app;
      const connected = accounts.some(({ app, status }) => app === name && status === 'active');
      const state = connected ? ' (connected)' : spec.coming_soon ? ' (not available yet)' : '';
      const line = md`- **${spec.label}**${state}${spec.about ? `: ${spec.about.slice(0, 200)}` : ''}`;
      const marks = {
        tested: ' Tested.',
        preset: ' Preset.',
        unchecked: ` Generated and unchecked, as ${codeSpan(name)}.`,
        operator: '',
      };
      return line + marks[standingOf(app)];
    });
    const more =
      found.length > MOST_LISTED ? `There are ${found.length - MOST_LISTED} more: narrow it down with \`!apps WORDS\`. ` : '';
    const beyond = !args && catalog.directory ? ' `!apps WORDS` also searches the APIs of APIs.guru.' : '';
    const labels = args ? [] : catalog.offeredPresets().map(({ spec }) => spec.label);
    const presets =
      labels.length > 0 ? `${md`Presets of vendors’ own MCP servers, which are untested: ${labels.join(', ')}.`}\n\n` : '';
    const example = codeSpan(`!connect ${found[0]?.name}`);
    return {
      reach: 'private',
      markdown: `${lines.join('\n')}\n\n${presets}${more}Just ask for what you need, or connect one now, as in ${example}.${beyond}`,
    };
  });
}

export function status(turn: Turn): Promise<void> {
  const { context, task, workspace } = turn;
  return turn.finish(async (tx) => {
    const accounts = await listAccounts(tx.db, workspace.id);
    const lines: string[] = [];
    for (const name of [...new Set(accounts.map(({ app }) => app))].sort()) {
      const own = accounts.filter(({ app }) => app === name);
      const labels = own.map(({ label, is_default, status }) => {
        const marks = [is_default && own.length > 1 ? 'default' : '', status === 'signed_out' ? 'signed out' : ''].filter(
          Boolean,
        );
        return marks.length > 0 ? `${label} (${marks.join(', ')})` : label;
      });
      lines.push(md`- **${(await cardApp(context, tx.db, workspace.id, name)).label}**: ${labels.join(', ')}`);
    }
    const waiting = (await unfinishedCards(tx.db, task.user_id)).map(({ card }) =>
      card.kind === 'connect'
        ? md`- you to sign in to ${summaryOf(card).title}`
        : md`- your approval (“yes ${card.number ?? ''}”): ${approvalLine(card)}`,
    );
    const paragraphs = [
      lines.length > 0
        ? `You’re connected to:\n${lines.join('\n')}`
        : 'No app is connected yet. Ask me for something, or see `!apps`.',
      waiting.length > 0 ? `I’m waiting for:\n${waiting.join('\n')}` : '',
      await ruleList(tx, turn),
      await protectionLine(tx.db, context.settings.checksDevices, task.user_id),
      `More in ${settingsLink(turn)}.`,
    ];
    return { reach: 'private', markdown: paragraphs.filter(Boolean).join('\n\n') };
  });
}
