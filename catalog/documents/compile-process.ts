import { Refusal } from '../../core/refusal.ts';
import { indexDocument } from '../search/index-tools.ts';
import type { CompiledDocument } from './compiled.ts';
import { type DocumentRules, readDocument } from './read.ts';

export interface Order {
  bytes: Uint8Array;
  rules: DocumentRules;
}

export type Outcome = { document: CompiledDocument } | ReturnType<Refusal['toJSON']>;

async function outcomeOf({ bytes, rules }: Order): Promise<Outcome> {
  try {
    const document = await readDocument(bytes, rules);
    return { document: { ...document, postings: indexDocument(document) } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.toJSON();
  }
}

process.on('message', async (order: Order) => process.send?.(await outcomeOf(order)));
