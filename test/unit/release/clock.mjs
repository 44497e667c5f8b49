const RealDate = Date;

/** Moves this process's clock, for the encryption too. It goes on running. */
export function shiftClock(milliseconds) {
  const now = () => RealDate.now() + milliseconds;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, given, subclass) => Reflect.construct(target, given.length > 0 ? given : [now()], subclass),
    get: (target, name) => (name === 'now' ? now : target[name]),
  });
}

/** The shift that makes it `moment` now. */
export const shiftTo = (moment) => moment - RealDate.now();
