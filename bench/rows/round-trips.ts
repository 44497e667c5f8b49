// How many calls wait for one another, when every answer of the service takes as long as a far one's would.
import { setTimeout as sleep } from 'node:timers/promises';
import { Chat } from '../../dev/eval/chat.ts';
import { samplesShape } from '../../dev/eval/samples.ts';
import { openSandbox } from '../../dev/eval/sandbox.ts';
import type { Stoppable } from '../../dev/servers/daemon.ts';
import type { Row } from '../row.ts';

const [MAILS, DELAY] = [8, 200];

export async function measure(): Promise<Row[]> {
  const mail = [{ from: 'kim@example.com', subject: 'Minutes', date: '2027-03-08T08:00', body: 'Sample data.', copies: MAILS }];
  const setting = { zone: 'Europe/Berlin', now: '2027-03-08T09:00', samples: samplesShape.parse({ mail }) };
  const running: Stoppable[] = [];
  try {
    const sandbox = await openSandbox(running, setting, undefined, console.error);
    const chat = new Chat(sandbox);
    await chat.watch(() => sandbox.connect(['gmail']));
    let [trips, calls] = [0, 0];
    sandbox.google.quirks.hold = async () => {
      const own = trips + 1;
      await sleep(DELAY);
      [trips, calls] = [Math.max(trips, own), calls + 1];
    };
    const attempt = JSON.stringify(await chat.send({ say: 'show my inbox' }));
    if (!attempt.includes(`${MAILS} messages`)) throw new Error(`The inbox was not listed: ${attempt}`);
    const what = `"show my inbox" with ${MAILS} mails, beside its calls made one by one`;
    return [{ what, unit: 'round trips', ours: trips, baseline: calls, goal: { atMost: 0.34 } }];
  } finally {
    for (const part of running.reverse()) await part.stop();
  }
}
