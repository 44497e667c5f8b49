import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

/** Only those that no test replaces, since a binding would hide the replacement. */
const BUILT_INS = `Array ArrayBuffer BigInt Boolean DataView Error Function JSON Map Math Number Object Promise Proxy Reflect RegExp Set
  String Symbol TypeError Uint8Array WeakMap WeakSet decodeURIComponent encodeURIComponent isFinite isNaN parseFloat parseInt`;

/** In Jest's sandbox, each mention of a global goes through an interceptor and a proxy. A constant of the same name does not. */
export default class extends TestEnvironment {
  override async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS.split(/\s+/).join()} } = globalThis;`, this.context!);
  }
}
