import Sequencer from '@jest/test-sequencer';

/** Without timings from an earlier run, Jest takes a large file for a long one. These are longer than they look. */
const LONG = /\/(faults\/|staying-up|postgres-cluster|trial\.test|main-job|one-answer|release\/|fuzz\/)/;

/** A long suite that starts last would leave the other cores idle. */
export default class extends Sequencer {
  async sort(tests) {
    const sorted = await super.sort(tests);
    return sorted.toSorted((a, b) => LONG.test(b.path) - LONG.test(a.path));
  }
}
