import { setFlagsFromString } from 'node:v8';

/**
 * For a process that is ours alone. Optimising one large WebAssembly function, of the encryption or of undici's parser, leaves
 * 10 to 45 MB with the allocator for good. With some thirty times V8's usual budget, only what is really hot is optimised.
 */
export function optimiseOnlyHotWasm(): void {
  setFlagsFromString('--wasm-tiering-budget=50000000');
}

/**
 * For a command that reads one document and exits. The optimiser would take a third of its processor time, for code that is done
 * before it is ready. Later versions of Node.js have no such flag.
 */
export function optimiseOnlyHotScript(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=4000000');
}
