// Loaded into every process of the bot. It sets the clock to the fixture's time. And since a secret is sealed to its host and
// port, the service has a fixed name, which this leads to the loopback port that the service has today.
import net from 'node:net';
import { shiftClock } from './clock.mjs';

const { CLOCK_SHIFT, SERVICE_NAME, SERVICE_PORT } = process.env;
shiftClock(Number(CLOCK_SHIFT));

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...given) {
  const [options] = given.flat();
  if (options?.host === SERVICE_NAME) Object.assign(options, { host: '127.0.0.1', port: Number(SERVICE_PORT) });
  return connect.apply(this, given);
};
