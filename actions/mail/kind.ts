import { kind } from '../action.ts';
import { gmail } from './gmail.ts';
import { listLabels, listMail, readMail } from './read.ts';
import { sendMail } from './write.ts';

export const mailKind = kind([listMail, readMail, listLabels, sendMail], { gmail: () => gmail });
