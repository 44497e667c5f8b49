/** Runs the work, and counts the turns that the event loop had for others meanwhile. */
export async function countingTurns<T>(work: () => Promise<T>) {
  let turns = 0;
  let next: NodeJS.Immediate;
  const turn = () => {
    next = setImmediate(() => {
      turns++;
      turn();
    });
  };
  turn();
  const result = await work().finally(() => clearImmediate(next));
  return { result, turns };
}
