import { setFlagsFromString } from 'node:v8';

/**
 * For a process that is ours alone. Optimising one large WebAssembly function, of the encryption or of undici's parser, leaves
 * 10 to 45 MB with the allocator for good. With some thirty times V8's usual budget, only what is really hot is optimised.
 */
export function optimiseOnlyHotWasm(): void {
  setFlagsFromString('--wasm-tiering-budget=50000000');
}
