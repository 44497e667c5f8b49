/** From the least that a tool may do to the most. */
export const LEVELS = ['deny', 'ask', 'allow'] as const;
export type Level = (typeof LEVELS)[number];

export function isAbove(level: Level, other: Level): boolean {
  return LEVELS.indexOf(level) > LEVELS.indexOf(other);
}

/** What a tool does to the owner's data, from the least to the most. */
const IMPACTS = ['read', 'write', 'destructive'] as const;
export type Impact = (typeof IMPACTS)[number];

export function isWider(impact: Impact, other: Impact): boolean {
  return IMPACTS.indexOf(impact) > IMPACTS.indexOf(other);
}

export type Visibility = 'public' | 'private';
