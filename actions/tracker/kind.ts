import { kind } from '../action.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { linear } from './linear.ts';
import { listIssues, listRepositories, showIssue } from './read.ts';
import { closeIssue, commentOnIssue, createIssue, reopenIssue } from './write.ts';

export const trackerKind = kind([listRepositories, listIssues, showIssue, createIssue, commentOnIssue, closeIssue, reopenIssue], {
  gitea: () => gitea,
  github: () => github,
  linear,
});
