import { generateText, type LanguageModel } from 'ai';
import type { Pause } from '../../../actions/calls.ts';
import { type Clock, SECOND } from '../../../core/clock.ts';
import type { Log } from '../../../core/log.ts';
import type { AgentTask } from '../../handlers/responder.ts';
import { type Endpoint, modelAt } from './endpoint.ts';
import { memoryWithin, type Prompt, type Room, roomIn, sizeOf, withSteps } from './prompt/context.ts';
import { conversation, memberPrompt, offerFor } from './prompt/prompt.ts';
import { type Step, stepOf, withOfferedNames } from './steps.ts';
import { closesUnopenedReasoning, isCallAsText } from './stray-text.ts';
import { type Failure, failureOf, OUTAGES, TROUBLES, type Trouble } from './trouble.ts';
import type { Conclusion, Model, ModelTools, PastRequest } from './types.ts';

/** Named as under `agent.model` in the configuration. */
interface ModelSettings extends Endpoint {
  steps: number;
  seconds: number;
  context_tokens: number;
  answer_tokens: number;
  request_tokens: number;
  result_characters: number;
}

type Ended = Exclude<Conclusion, Pause>;

/** How often a model is asked to make a call that it has written as text. */
const CORRECTIONS = 2;
/** Of what the instructions, the tools and the request leave. The rest is for results. */
const MEMORY_SHARE = 0.4;
const OUTGROWN = 'This is more than the model’s context holds (agent.model.context_tokens), so please ask for less at once.';

const stopped = (reason: string): Ended => ({ kind: 'stopped', reason });
const down = (trouble: Trouble): Ended => ({ kind: 'stopped', reason: TROUBLES[trouble], outage: OUTAGES[trouble] });

/** A tool loop. The SDK is asked for one step at a time, so that each is saved before any of its calls runs. */
export class ModelLoop implements Model {
  readonly resultCharacters: number;
  readonly #settings: ModelSettings;
  readonly #model: LanguageModel;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #room: Room;
  readonly #stopping = new AbortController();
  #reasonsUnopened = false;

  constructor(settings: ModelSettings, clock: Clock, log: Log) {
    this.#room = roomIn(settings.context_tokens, settings.answer_tokens);
    this.resultCharacters = Math.min(settings.result_characters, this.#room.resultCharacters);
    this.#settings = settings;
    this.#model = modelAt(settings);
    this.#clock = clock;
    this.#log = log;
  }

  async work(task: AgentTask, state: unknown, tools: ModelTools): Promise<Conclusion> {
    const steps = (state ?? []) as Step[];
    const { briefing } = tools;
    const opening = this.#opening(offerFor(task, briefing, this.#room.offer), briefing.memory, task.text);
    const names = [...Object.keys(opening.tools ?? {}), ...briefing.tools.map(({ name }) => name)];
    const deadline = this.#deadline();
    for (;;) {
      const calls = steps.flatMap((step) => step.calls);
      for (const [number, call] of calls.entries()) {
        if (call.result) continue;
        const later = calls.slice(number + 1).filter(({ result }) => !result);
        const result = await tools.use(number, call, later);
        if (result.kind !== 'shown') return result;
        call.result = { text: result.failed ? withOfferedNames(result.text) : result.text, failed: result.failed };
        await tools.save(steps);
      }
      const spent = this.#spent(steps);
      if (spent) return stopped(`I’ve stopped, because this request has used its ${spent}, so please ask for less at once.`);
      const step = await this.#ask(task.id, opening, steps, deadline);
      if ('kind' in step) return step;
      if (step.calls.length === 0) {
        if (!isCallAsText(step.text, names)) return answerOf(step);
        if (steps.filter(({ calls }) => calls.length === 0).length >= CORRECTIONS)
          return this.#failed(task.id, { trouble: 'call_as_text' });
      }
      steps.push(step);
      await tools.save(steps);
    }
  }

  async talk({ id, text, sentAt }: Omit<AgentTask, 'timezone'>, memory: PastRequest[]): Promise<Ended> {
    const step = await this.#ask(id, this.#opening({ system: memberPrompt(sentAt) }, memory, text), [], this.#deadline());
    return 'kind' in step ? step : answerOf(step);
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** Memory gives way to a long request. */
  #opening(offer: Omit<Prompt, 'messages'>, memory: readonly PastRequest[], text: string): Prompt {
    const left = this.#room.prompt - sizeOf({ ...offer, messages: conversation([], text) });
    return { ...offer, messages: conversation(memoryWithin(memory, left * MEMORY_SHARE), text) };
  }

  /** Time spent waiting for the owner does not count, so each run has the whole allowance. */
  #deadline(): number {
    return this.#clock.now() + this.#settings.seconds * SECOND;
  }

  #spent(taken: readonly Step[]): string | undefined {
    const { steps, request_tokens } = this.#settings;
    if (taken.length >= steps) return `${steps} steps (agent.model.steps)`;
    const tokens = taken.reduce((sum, step) => sum + step.tokens, 0);
    return tokens >= request_tokens ? `${request_tokens.toLocaleString('en')} tokens (agent.model.request_tokens)` : undefined;
  }

  async #ask(task: string, opening: Prompt, steps: readonly Step[], deadline: number): Promise<Step | Ended> {
    const prompt = withSteps(opening, steps, this.#room.prompt);
    if (!prompt) return stopped(OUTGROWN);
    const size = sizeOf(prompt);
    const began = this.#clock.now();
    if (began >= deadline) return down('slow');
    const late = new AbortController();
    const cancel = this.#clock.after(deadline - began, () => late.abort());
    try {
      const result = await generateText({
        ...prompt,
        model: this.#model,
        // Some servers refuse a request whose longest answer would not fit.
        maxOutputTokens: Math.min(this.#settings.answer_tokens, this.#settings.context_tokens - size),
        abortSignal: AbortSignal.any([late.signal, this.#stopping.signal]),
      });
      const step = stepOf(result, size);
      const closes = closesUnopenedReasoning(result.text);
      if (step.cut && this.#reasonsUnopened && !closes) step.text = '';
      this.#reasonsUnopened ||= closes;
      this.#log.debug({ task, tokens: step.tokens, duration: this.#clock.now() - began }, 'the model answered');
      return step;
    } catch (error) {
      if (this.#stopping.signal.aborted) throw new Error('The bot is stopping. This request goes on when it starts again.');
      return this.#failed(task, late.signal.aborted ? { trouble: 'slow' } : failureOf(error));
    } finally {
      cancel();
    }
  }

  #failed(task: string, failure: Failure): Ended {
    this.#log.warn({ task, ...failure }, 'the model gave no answer');
    return down(failure.trouble);
  }
}

function answerOf({ text, cut, declined }: Step): Ended {
  if (declined) return stopped('The model’s provider declined to answer this.');
  if (!text)
    return stopped(
      cut
        ? 'The model ran out of room before it answered (agent.model.answer_tokens and context_tokens).'
        : 'The model gave an empty answer, so please try again.',
    );
  return { kind: 'answer', markdown: cut ? `${text}…\n\n*The answer was cut off at its length limit.*` : text };
}
