import type { Action } from '../../actions/action.ts';
import { actionsOf } from '../../actions/registry.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { toolName } from '../../catalog/names.ts';
import { wordingsOf } from '../../catalog/spec/recipe.ts';
import { digest } from '../../core/ids.ts';
import type { BuiltinToolInfo } from '../builtin-tools/builtin-tool.ts';
import { type ActionInput, inputOf } from './input.ts';

/** An action, as a model or an MCP client calls it. */
export interface ActionTool extends BuiltinToolInfo<ActionInput> {
  action: Action;
}

/** Providers take names of 64 characters, and a clash adds seven. */
const LONGEST_NAME = 57;

const known = new WeakMap<Catalog, ReadonlyMap<string, ActionTool>>();

/** By name. They are the catalog's, so they say nothing of any owner. */
export function actionToolsOf(catalog: Catalog): ReadonlyMap<string, ActionTool> {
  const tools = known.get(catalog) ?? named(actionsOf(catalog.all().filter(({ spec }) => !spec.coming_soon)));
  known.set(catalog, tools);
  return tools;
}

function named(actions: readonly Action[]): Map<string, ActionTool> {
  const names = actions.map(nameOf);
  return new Map(
    actions.map((action, at) => {
      const name = names[at] ?? '';
      const clashes = action.literal && (name.endsWith('_') || names.indexOf(name) !== names.lastIndexOf(name));
      const apps = action.offers.map(({ app }) => app.spec.label).join(', ');
      const tool = { action, description: `${apps}: ${action.about}`, input: inputOf(action), effect: action.effect };
      return [clashes ? `${name}_${digest(action.id).slice(0, 6)}` : name, tool];
    }),
  );
}

/** A recipe is named by its app and its first wording, which stay as they are when other recipes come and go. */
function nameOf({ id, literal, examples, offers }: Action): string {
  if (!literal) return id;
  const [wording = ''] = wordingsOf(examples[0] ?? '');
  const words =
    wording
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[a-z0-9]+/g) ?? [];
  return toolName(offers[0]?.app.name ?? '', words.join('_')).slice(0, LONGEST_NAME);
}
