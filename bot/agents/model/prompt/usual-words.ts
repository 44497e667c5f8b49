import type { Adapter } from '../../../../catalog/spec/adapters.ts';
import type { Spec } from '../../../../catalog/spec/spec.ts';

const FORGE = 'open closed issues pulls created updated';

/** The fixed words of each adapter's own calls, which an operation's schema does not always spell out. */
const OF_ADAPTER: Record<Adapter, string> = {
  googlecalendar: 'primary startTime true',
  caldav: 'well-known caldav',
  gmail: 'me metadata full From To Subject Date is in has unread starred inbox sent attachment after before',
  googledrive:
    'trashed false true modifiedTime desc nextPageToken files id name mimeType webViewLink contains and sharedWithMe ' +
    'sharedWithMeTime starred application vnd google apps folder document size incompleteSearch shortcutDetails targetId ' +
    'targetMimeType parents media text plain csv permissions role emailAddress',
  gitea: FORGE,
  github: `${FORGE} pushed is issue pr involves author assignee review requested me`,
  linear:
    'query mutation viewer assignedIssues issue issueCreate commentCreate searchIssues projects teams nodes first input success ' +
    'pageInfo hasNextPage id identifier title url state name type key description priorityLabel assignee teamId issueId term ' +
    'String orderBy updatedAt targetDate status',
  slack: 'public_channel private_channel true timestamp status_text status_expiration',
  notion: 'object page paragraph text',
  stripe: 'email',
};

/** JSON with the words that the bot itself sends to the app, whoever asks. They hold nobody's data. */
export function usualWordsOf({ recipes, adapter }: Spec): unknown {
  return [recipes.map(({ params }) => params), adapter && OF_ADAPTER[adapter]];
}
