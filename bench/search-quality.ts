import { readFileSync } from 'node:fs';
import { readDocument } from '../catalog/documents/read.ts';
import { toolName } from '../catalog/names.ts';
import { type SearchedSet, searchTools } from '../catalog/search/search.ts';
import { DEFAULT_LIMITS as limits } from '../core/limits.ts';
import { packagePath } from '../core/paths.ts';
import { corpusFile, toolsOf } from './documents.ts';

const SERVICES = {
  Stripe: 'stripe-2023-09.openapi.json',
  GitHub: 'github.openapi.json',
  Gmail: 'google-gmail-v1.discovery.json',
  Linear: 'linear.graphql',
};

interface Labelled {
  set: string;
  query: string;
  right: string[];
}

export interface Judged extends Labelled {
  found: string[];
  /** From 1; infinite if none of the right tools is among the first ten. */
  rank: number;
}

export async function searchedSets(): Promise<SearchedSet[]> {
  const sets = Object.entries(SERVICES).map(async ([label, file]) => ({
    connection: label.toLowerCase(),
    label,
    toolset: toolsOf(await readDocument(corpusFile(file), { limits })),
  }));
  return Promise.all(sets);
}

export function labelledQueries(): Labelled[] {
  const lines = readFileSync(packagePath('bench/search-queries.tsv'), 'utf8')
    .split('\n')
    .filter((line) => /^\w/.test(line));
  return lines.map((line) => {
    const [set = '', query = '', tools = ''] = line.split('\t');
    return { set, query, right: tools.split(' ') };
  });
}

/** Each query is put to all four services at once. */
export function judge(sets: SearchedSet[]): Judged[] {
  return labelledQueries().map(({ set, query, right }) => {
    const found = searchTools(sets, query, 10).map(({ connection, operation }) => toolName(connection, operation.name));
    return { set, query, right, found, rank: found.findIndex((tool) => right.includes(tool)) + 1 || Infinity };
  });
}
