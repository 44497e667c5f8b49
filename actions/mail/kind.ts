import { kind } from '../action.ts';
import { getAttachments } from './attachments.ts';
import { archiveMail, labelMail, markMail, starMail, trashMail, unarchiveMail, unlabelMail, unstarMail } from './change.ts';
import { gmail } from './gmail.ts';
import { listLabels, listMail } from './list.ts';
import { readMail, readThread } from './read.ts';
import { forwardMail, replyToMail } from './reply.ts';
import { sendDraft, sendMail } from './send.ts';

const READS = [listMail, readMail, readThread, getAttachments, listLabels];
const SENDS = [sendMail, sendDraft, replyToMail, forwardMail];
const CHANGES = [archiveMail, unarchiveMail, markMail, starMail, unstarMail, labelMail, unlabelMail, trashMail];

export const mailKind = kind([...READS, ...SENDS, ...CHANGES], { gmail: () => gmail });
