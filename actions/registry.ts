import type { Adapter } from '../catalog/spec/adapters.ts';
import type { App } from '../catalog/spec/spec.ts';
import type { Action, KindAction } from './action.ts';
import { checkFree } from './calendar/free.ts';
import { googleCalendar } from './calendar/google.ts';
import { findEvent, listAgenda, listCalendars, listNext } from './calendar/read.ts';
import { createEvent, deleteEvent } from './calendar/write.ts';
import { createFile, listFiles } from './files/actions.ts';
import { drive } from './files/drive.ts';
import { gmail } from './mail/gmail.ts';
import { listLabels, listMail, readMail } from './mail/read.ts';
import { sendMail } from './mail/write.ts';
import { recipeActions } from './recipes/recipe.ts';
import { gitea } from './tracker/gitea.ts';
import { github } from './tracker/github.ts';
import { linear } from './tracker/linear.ts';
import { listIssues, listRepositories, showIssue } from './tracker/read.ts';
import { closeIssue, commentOnIssue, createIssue, reopenIssue } from './tracker/write.ts';

/** A kind's actions, for the apps whose spec names one of its adapters. */
function kind<A>(
  actions: KindAction<A>[],
  adapters: Partial<Record<Adapter, (app: App) => A>>,
): (apps: readonly App[]) => Action[] {
  return (apps) => {
    const members = apps.flatMap((app) => {
      const adapter = app.spec.adapter && adapters[app.spec.adapter]?.(app);
      return adapter ? [{ app, adapter }] : [];
    });
    return members.length > 0 ? actions.map((action) => action(members)) : [];
  };
}

/** Of two actions that fit a request equally well, the earlier is meant. */
const KINDS = [
  kind([listCalendars, listAgenda, listNext, checkFree, findEvent, createEvent, deleteEvent], {
    googlecalendar: () => googleCalendar,
  }),
  kind([listMail, readMail, listLabels, sendMail], { gmail: () => gmail }),
  kind([listRepositories, listIssues, showIssue, createIssue, commentOnIssue, closeIssue, reopenIssue], {
    gitea: () => gitea,
    github: () => github,
    linear,
  }),
  kind([listFiles, createFile], { googledrive: () => drive }),
];

/** All that can be asked of these apps. A spec's recipes come first, so that an operator can answer a phrase in their own way. */
export function actionsOf(apps: readonly App[]): Action[] {
  return [...apps.flatMap(recipeActions), ...KINDS.flatMap((actions) => actions(apps))];
}
