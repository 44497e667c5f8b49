import * as z from 'zod';
import { LEVELS } from '../../core/levels.ts';
import { wordsSchema } from './frame.ts';

export const querySchema = z.object({
  q: wordsSchema,
  app: wordsSchema,
  level: wordsSchema.pipe(z.enum(LEVELS).optional()),
  effect: wordsSchema.pipe(z.enum(['read', 'write']).optional()),
  page: z.coerce.number().int().min(1).default(1),
});

export type ToolQuery = z.infer<typeof querySchema>;

export type ChangeForm = z.infer<typeof changeSchema>;

export const changeSchema = z.object({
  to: z.enum([...LEVELS, 'public', 'private']),
  tool: z.preprocess((names) => [names ?? []].flat(), z.array(z.string())),
  /** Every tool that the query finds, on any page. */
  every: z.string().optional(),
  /** What the owner was shown and agreed to, for a change that widens access. */
  confirmed: z.string().optional(),
});
