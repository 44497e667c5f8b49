import { kind } from '../action.ts';
import { assignIssue, closeIssue, labelIssue, reopenIssue, unassignIssue, unlabelIssue } from './change.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { linear } from './linear.ts';
import { listIssues, listRepositories, showIssue } from './read.ts';
import { commentOnIssue, createIssue } from './write.ts';

const CHANGES = [closeIssue, reopenIssue, assignIssue, unassignIssue, labelIssue, unlabelIssue];

export const trackerKind = kind([listRepositories, listIssues, showIssue, createIssue, commentOnIssue, ...CHANGES], {
  gitea: () => gitea,
  github: () => github,
  linear,
});
