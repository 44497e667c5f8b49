// An order is `POST /v1/<method>` with JSON, and a call with files is a frame to `/v1/upload`.
// The answer is a frame, or REFUSED with a refusal as JSON.

import { Refusal } from '../core/refusal.ts';
import { RedirectRefusal } from './protocol.ts';

export const PATH = '/v1/';
export const REFUSED = 422;

const PREFIX = 4;

/** In parts, so that a large body is written without a copy. */
export type Frame = readonly Uint8Array[];

/** The length of the JSON, the JSON, and then a service's body as it is: base64 would cost a third more and two copies. */
export function toFrame(value: object, ...body: Uint8Array[]): Frame {
  const json = JSON.stringify(value);
  const length = Buffer.byteLength(json);
  const head = Buffer.allocUnsafe(PREFIX + length);
  head.writeUInt32BE(length);
  head.write(json, PREFIX);
  return [head, ...body];
}

export const lengthOf = (frame: Frame): number => frame.reduce((sum, { length }) => sum + length, 0);

export function fromFrame<T>(frame: Buffer): { value: T; body: Buffer } {
  const end = PREFIX + frame.readUInt32BE();
  return { value: JSON.parse(frame.toString('utf8', PREFIX, end)), body: frame.subarray(end) };
}

export function refusalToWire(refusal: Refusal): string {
  return JSON.stringify({ ...refusal.toJSON(), redirected: refusal instanceof RedirectRefusal });
}

export function refusalFromWire(body: Buffer): Refusal | undefined {
  const { error, detail, redirected } = JSON.parse(body.toString());
  if (typeof error !== 'string' || typeof detail !== 'string') return undefined;
  return redirected ? new RedirectRefusal(detail) : new Refusal(error as Refusal['code'], detail);
}
