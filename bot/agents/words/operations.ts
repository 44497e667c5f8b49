import { describe } from '../../../actions/action.ts';
import {
  type Field,
  fieldName,
  fieldValue,
  type OperationShape,
  operationAction,
  shapeOf,
  slotName,
} from '../../../actions/operation.ts';
import type { Values } from '../../../actions/slots.ts';
import { searchTools } from '../../../catalog/search/search.ts';
import { askedVerbs, isPlainVerb, synonymsOf, termsOf, verbOf, wordsOf } from '../../../catalog/search/words.ts';
import { md } from '../../../core/text/markdown.ts';
import type { NamedApp } from '../../handlers/responder.ts';
import type { Request, Verdict } from './plan.ts';
import type { Hearing } from './rank.ts';
import { NEGATIONS } from './reader/lexicon.ts';
import { keysOf, type Sentence, trimEnd, typedOf, unquote } from './reader/words.ts';

const LONGEST = 40;
const SEARCHED = 8;
const MOST_OPTIONS = 3;
const ORDERS = /^(?:last|latest|newest|first|oldest)$/;
const IDLE = new Set('tell give see show want need any all recent using via new titled'.split(' '));

interface Fit {
  shape: OperationShape;
  values: Values;
  /** Words of the request that it has no use for. */
  unused: string[];
  /** It does what the verb asks for. */
  agrees: boolean;
  /** What it is about, or needs, beyond what was said. */
  extra: number;
}

/** The operation of a named app that the words ask for, where no action does. */
export function findOperation(sentence: Sentence, { app, toolset }: Required<NamedApp>, hearing: Hearing): Verdict {
  const { words, from, to } = sentence;
  if (words.length > LONGEST || words.some(({ key }) => NEGATIONS.has(key))) return { kind: 'unknown' };
  const own = new Set([...keysOf(app.spec.label), ...keysOf(app.name), ...wordsOf(app.name)]);
  const positions = words.flatMap(({ key }, at) => (at >= from && at < to && !own.has(key) ? at : []));
  const titled = positions.findIndex((at) => words[at]?.key === 'titled');
  const asked = positions
    .slice(0, titled < 0 ? undefined : titled)
    .filter((at) => !isValue(sentence, at))
    .map((at) => words[at]?.key ?? '');
  const hits = searchTools([{ connection: app.name, label: app.spec.label, toolset }], asked.join(' '), SEARCHED);

  const fits = hits.map(({ operation }): Fit => {
    const shape = shapeOf(operation, toolset.inputSchema(operation.name), app.spec.label);
    const { values, rest } = valuesIn(sentence, positions, shape.fields);
    const terms = new Set(wordsOf(`${operation.name} ${operation.summary}`).flatMap(termsOf));
    const covers = (key: string): boolean =>
      termsOf(key).every((term) => terms.has(term) || synonymsOf(term).some((other) => terms.has(other)));
    const left = rest.filter(
      (at) =>
        words[at]?.quoted || ![isPlainVerb, covers, (key: string) => IDLE.has(key)].some((test) => test(words[at]?.key ?? '')),
    );
    const order = left.map((at) => words[at]?.key ?? '').find((key) => ORDERS.test(key) && verbOf(operation) === 'list');
    const verbs = askedVerbs(asked);
    const [opening = ''] = asked;
    const isOwnVerb = !isPlainVerb(opening) && wordsOf(operation.summary || operation.name)[0] === opening;
    const said = new Set(asked.flatMap(termsOf));
    const unsaid = wordsOf(operation.name)
      .filter((word) => !isPlainVerb(word))
      .flatMap(termsOf)
      .filter((term) => !said.has(term));
    return {
      shape: { ...shape, order },
      values,
      unused: left.filter((at) => words[at]?.key !== order).map((at) => typedOf(sentence, at, at + 1)),
      agrees: isOwnVerb || (verbs.length === 0 ? operation.effect === 'read' : verbs.includes(verbOf(operation))),
      extra: unsaid.length + shape.fields.filter((field) => field.required && values[slotName(field)] === undefined).length / 2,
    };
  });
  const requestOf = ({ shape, values }: Fit): Request => ({
    choices: [{ action: shape.name, app: app.name, values, operation: shape }],
    careful: true,
    revealing: true,
  });
  const whole = fits.filter(({ unused, agrees }) => unused.length === 0 && agrees).sort((one, other) => one.extra - other.extra);
  const [best, rival] = whole;
  const namesSomething = asked.some((key) => !isPlainVerb(key) && !IDLE.has(key) && termsOf(key).length > 0);
  if (best && namesSomething && best.extra < 2 && best.extra !== rival?.extra)
    return { kind: 'missing', plan: { requests: [requestOf(best)], partial: true, private: true } };
  const offered = [...new Set([...whole, ...fits])].slice(0, MOST_OPTIONS);
  if (!namesSomething || offered.length === 0) return { kind: 'unknown' };
  const options = offered.map((fit) => ({
    label:
      describe(operationAction(app.name, fit.shape), fit.values, hearing.moment) +
      (fit.unused.length > 0 ? ` (without “${fit.unused.join(' ')}”)` : ''),
    requests: [requestOf(fit)],
  }));
  return { kind: 'unsure', lead: md`I’m not sure which of the things that ${app.spec.label} can do you mean.`, options };
}

function isValue(sentence: Sentence, at: number): boolean {
  return sentence.words[at]?.quoted === true || /[\d=@]/.test(typedOf(sentence, at, at + 1));
}

/** Takes `field=value`, "field value" and "called ...", and gives any other value to the one required field that is left. */
function valuesIn(
  sentence: Sentence,
  positions: readonly number[],
  fields: readonly Field[],
): { values: Values; rest: number[] } {
  const values: Values = {};
  const used = new Set<number>();
  const textAt = (at: number): string => {
    const typed = typedOf(sentence, at, at + 1);
    return sentence.words[at]?.quoted ? unquote(typed) : trimEnd(typed, '.,;!?').replace(/^#/, '');
  };
  const named = (name: string): Field | undefined => fields.find((field) => fieldName(field) === wordsOf(name).join(' '));
  const give = (field: Field | undefined, said: string, ...taken: number[]): void => {
    const value =
      field && values[slotName(field)] === undefined && !taken.some((at) => used.has(at)) ? fieldValue(field, said) : undefined;
    if (!field || value === undefined) return;
    values[slotName(field)] = value;
    for (const at of taken) used.add(at);
  };
  for (const [index, at] of positions.entries()) {
    const [, name, said] = /^([\w.-]+)=(.+)$/s.exec(textAt(at)) ?? [];
    const isIntroduced = /^(?:with|and|where)$/.test(sentence.words[at - 1]?.key ?? '') || isValue(sentence, at + 1);
    if (name && said) give(named(name), said, at);
    else if (sentence.words[at]?.key === 'titled') {
      const later = positions.slice(index + 1).filter((each, offset) => each === at + 1 + offset);
      const end = later.findIndex(
        (each, offset) =>
          /^(?:with|in|on|at)$/.test(sentence.words[each]?.key ?? '') &&
          (offset === later.length - 1 || named(textAt(each + 1).split('=')[0] ?? '')),
      );
      const title = later.slice(0, end < 0 ? undefined : end);
      const text = title.length === 1 ? textAt(at + 1) : trimEnd(typedOf(sentence, at + 1, at + 1 + title.length), ',');
      if (text) give(named('name') ?? named('title'), text, at, ...title);
    } else if (isIntroduced && positions.includes(at + 1)) give(named(textAt(at)), textAt(at + 1), at, at + 1);
  }
  const [loose, another] = positions.filter((at) => !used.has(at) && isValue(sentence, at));
  const open = fields.filter((field) => field.required && values[slotName(field)] === undefined);
  if (loose !== undefined && another === undefined && open.length === 1) give(open[0], textAt(loose), loose);
  return { values, rest: positions.filter((at) => !used.has(at)) };
}
