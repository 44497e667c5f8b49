import { ASSISTANT, saidAbout } from '../../support/chat.ts';
import type { MatrixUser, Received } from '../../support/matrix-user.ts';
import { sample, sightings } from '../../support/secret-search.ts';
import { type Evidence, type Request, type Role, roleOf, withRole } from './evidence.ts';

interface Violation {
  promise: 'lost' | 'twice' | 'wrong' | 'write' | 'leak' | 'grant';
  detail: string;
}

const DOUBT = /can.t tell whether it went through/;
/** What may stand in an answer's place when the egress died or the service hung. */
const NOTE = new RegExp(`${DOUBT.source}|I got no answer from|I can.t reach`);

/** A request that a process had sent may reach the provider this long after the process is seen to be dead. */
const IN_FLIGHT = 500;

const NOTICES = ['rewind notice', 'pin notice', 'reaction refused'] as const;

const about = (received: Received[], { id, edits }: Request) =>
  [id, ...edits].flatMap((event) => saidAbout({ received } as MatrixUser, event));

export function violationsIn(evidence: Evidence): Violation[] {
  return [...ofRequests(evidence), ...ofStrays(evidence), ...ofNotices(evidence), ...ofGrants(evidence), ...ofSecrets(evidence)];
}

/** The requests that ended in a note, not their answer. */
export function notesIn({ owners }: Evidence) {
  const said = owners.flatMap(({ requests, received }) => requests.flatMap((request) => about(received, request)));
  const notes = said.map(({ content }) => content.body).filter((body) => NOTE.test(body));
  const doubts = notes.filter((body) => DOUBT.test(body)).length;
  return { 'write in doubt': doubts, 'no answer': notes.length - doubts };
}

function* ofRequests({ owners, bystander, writes }: Evidence): Generator<Violation> {
  for (const { id, dm, account, requests, received } of owners) {
    for (const request of requests) {
      const { kind, shared, widget, neverWritten, approved, interrupted } = request;
      const name = `"${request.text}" of ${id} in ${shared ? 'the room' : 'the DM'} (${request.id})`;
      const said = (role: Role) => about(received, request).filter((event) => roleOf(event) === role);
      const [ending] = said('ending');
      const body = ending?.content.body ?? '';
      const noted = NOTE.test(body) || (interrupted && !/Found|Made/.test(body));
      const declined = kind === 'write' && !approved;
      const inRoom = shared && !noted && !declined && (kind === 'search' || kind === 'write');

      const counts = [
        ['answers', said('ending').length, Number(kind !== 'yes')],
        ['cards', said('card').length, request.due.card ?? 0],
        ['approval cards', said('approval').length, request.due.approval ?? 0],
        ['notes that it was not understood', said('puzzlement').length, request.due.puzzlement ?? 0],
        ['refusals of its edit', said('edit refused').length, request.due['edit refused'] ?? 0],
        ['messages in the room', about(bystander, request).length, shared ? Number(!declined) + said('puzzlement').length : 0],
      ] as const;
      for (const [what, found, due] of counts) {
        // In the older state, the app may not be connected.
        if (interrupted ? found <= Math.max(due, what.endsWith('cards') ? 1 + request.edits.length : 1) : found === due) continue;
        yield { promise: found < due ? 'lost' : 'twice', detail: `${name} got ${found} ${what}, not ${due}` };
      }

      const due = {
        read: `Found: ${account.word}`,
        search: 'Found: a public video',
        write: approved ? `Made ${widget}` : 'I haven’t done that',
        pair: 'is signed in as you',
        status: 'connected',
        cancel: '',
        yes: '',
        'late yes': '',
      }[kind];
      if (ending && !noted && !body.includes(due)) yield { promise: 'wrong', detail: `${name} was answered: ${body}` };
      for (const event of about(received, request)) {
        const open = ['pointer', 'puzzlement'].includes(roleOf(event)) || (event === ending && inRoom);
        if (!open && event.room !== dm) yield { promise: 'leak', detail: `${name} got outside the DM: ${event.content.body}` };
      }

      for (const each of neverWritten.filter((name) => writes.includes(name)))
        yield { promise: 'write', detail: `${name} wrote ${each}, which an edit had ruled out` };
      if (!widget) continue;
      const made = writes.filter((each) => each === widget).length;
      const allowed =
        approved && (!ending || DOUBT.test(body) || (interrupted && noted)) ? [0, 1] : [Number(body.includes(`Made ${widget}`))];
      if (!allowed.includes(made)) yield { promise: 'write', detail: `${name} was written ${made} times, and answered: ${body}` };
    }
  }
}

/** Whatever else came from the bot. An owner may also get edits of cards, each once; the room gets nothing. */
function* ofStrays({ room, owners, bystander }: Evidence): Generator<Violation> {
  const requests = owners.flatMap((owner) => owner.requests);
  for (const { received, dm } of [...owners, { received: bystander, dm: undefined }]) {
    const known = new Set(requests.flatMap((request) => about(received, request)));
    const edits = new Set<string>();
    for (const event of received) {
      const typing = event.type === 'm.typing' && event.content.user_ids.includes(ASSISTANT);
      const spoken = event.sender === ASSISTANT && event.room !== undefined;
      const joining = event.type === 'm.room.member' && [room, dm].includes(event.room);
      if (!typing && (!spoken || joining || known.has(event))) continue;
      const detail = `${event.type} in ${event.room}: ${JSON.stringify(event.content).slice(0, 300)}`;
      if (event.type === 'm.room.encrypted') yield { promise: 'lost', detail: `cannot be decrypted: ${detail}` };
      else if (event.room !== dm) yield { promise: 'leak', detail };
      else if (NOTICES.some((role) => withRole([event], role).length > 0)) continue;
      else if (!event.content['m.new_content']) yield { promise: 'wrong', detail: `about no request: ${detail}` };
      else if (edits.has(JSON.stringify(event.content))) yield { promise: 'twice', detail };
      edits.add(JSON.stringify(event.content));
    }
  }
}

function* ofNotices({ owners, rewinds, comebacks }: Evidence): Generator<Violation> {
  if (comebacks > 0) yield { promise: 'twice', detail: `an installation that was replaced came back ${comebacks} times` };
  for (const { id, crossSigned, vainReactions, requests, received } of owners) {
    const pins = Number(crossSigned && requests.length > 0);
    // The owner has waited for each answer to a reaction, unless an older state came between.
    const ranges = [
      ['rewind notice', rewinds, rewinds],
      ['pin notice', pins, pins],
      ['reaction refused', 0, vainReactions],
    ] as const;
    for (const [role, least, most] of ranges) {
      const found = withRole(received, role).length;
      if (found < least || found > most)
        yield { promise: found < least ? 'lost' : 'twice', detail: `${id} got ${found} of the ${role}, not ${most}` };
    }
  }
}

/**
 * New tokens are lost if a process dies before it has stored them, and an older state never had them. Only then may the old
 * refresh token come again, and only a grant that this has ended may cost its owner a sign-in.
 */
function* ofGrants({ owners, reuses, deaths }: Evidence): Generator<Violation> {
  for (const { id, account, requests, received } of owners) {
    const ended = reuses.filter((reuse) => reuse.account === account.label && !reuse.rewound);
    for (const { spentAt, at, successorUsed } of ended) {
      const lost = !successorUsed && deaths.some((death) => death > spentAt - IN_FLIGHT && death < at);
      const when = `${new Date(spentAt).toISOString()} and ${at - spentAt} ms later`;
      if (!lost) yield { promise: 'grant', detail: `a refresh token of ${id} was used twice, at ${when}` };
    }
    // Each room with a request under way gets its own card.
    for (const shared of [false, true]) {
      const asked = requests.filter((request) => request.shared === shared && !request.interrupted);
      const cards = asked.flatMap((request) => withRole(about(received, request), 'reconnect card')).length;
      if (cards > ended.length)
        yield { promise: 'grant', detail: `${id} got ${cards} Reconnect cards for ${ended.length} ended grants` };
    }
  }
}

function* ofSecrets({ owners, bystander, log, traffic, files, badKeys }: Evidence): Generator<Violation> {
  if (badKeys > 0) yield { promise: 'wrong', detail: `${badKeys} calls came to the service with a key that was not in use` };
  const open = [sample('the log', log), sample('requests to the homeserver', traffic), sample('the bystander', bystander)];
  const clients = owners.map(({ id, received }) => sample(id, received));
  for (const { id, account } of owners) {
    const others = [...open, ...clients.filter(({ where }) => where !== id)];
    const searches = [
      ['key', account.keyStem, [...open, ...clients, ...files]],
      ['private word', account.word, others],
      ['account label', account.label, others],
    ] as const;
    for (const [what, secret, places] of searches) {
      for (const where of sightings(secret, [...places]))
        yield { promise: 'leak', detail: `the ${what} of ${id} is in ${where}` };
    }
  }
  for (const { where, bytes } of open) {
    if (/\/connect\/[\w-]{20}/.test(bytes.toString())) yield { promise: 'leak', detail: `a connect link is in ${where}` };
  }
}
