import { checkedSpec, type SpecRules } from './check.ts';
import { recipesSchema } from './recipe.ts';
import { specSchemaWith } from './schema.ts';
import type { Spec } from './spec.ts';

export type { SpecRules };

const specSchema = specSchemaWith(recipesSchema);

/** Reads YAML or JSON. Throws `invalid`, `app_host` or `too_large`, naming the part and its line. */
export function readSpec(source: string, rules: SpecRules): Spec {
  return checkedSpec(source, specSchema, rules);
}
