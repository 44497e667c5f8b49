import { generateText, type LanguageModel, type ModelMessage, type ToolSet } from 'ai';
import type { Pause } from '../../../actions/calls.ts';
import { type Clock, SECOND } from '../../../core/clock.ts';
import type { Log } from '../../../core/log.ts';
import type { AgentTask } from '../../handlers/responder.ts';
import { type Endpoint, modelAt, OUTAGES, TROUBLES, type Trouble, troubleOf } from './endpoint.ts';
import { conversation, memberPrompt, ownerPrompt, toolsFor } from './prompt.ts';
import { messagesOf, type Step, stepOf } from './steps.ts';
import type { Conclusion, Model, ModelTools, PastRequest } from './types.ts';

/** Named as under `agent.model` in the configuration. */
interface ModelSettings extends Endpoint {
  steps: number;
  seconds: number;
  answer_tokens: number;
  request_tokens: number;
  result_characters: number;
}

type Ended = Exclude<Conclusion, Pause>;

interface Prompt {
  system: string;
  messages: ModelMessage[];
  tools?: ToolSet;
}

const stopped = (reason: string): Ended => ({ kind: 'stopped', reason });
const down = (trouble: Trouble): Ended => ({ kind: 'stopped', reason: TROUBLES[trouble], outage: OUTAGES[trouble] });

// The SDK would print its warnings amid the log's JSON.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** A tool loop. The SDK is asked for one step at a time, so that each is saved before any of its calls runs. */
export class ModelLoop implements Model {
  readonly resultCharacters: number;
  readonly #settings: ModelSettings;
  readonly #model: LanguageModel;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #stopping = new AbortController();

  constructor(settings: ModelSettings, clock: Clock, log: Log) {
    this.resultCharacters = settings.result_characters;
    this.#settings = settings;
    this.#model = modelAt(settings);
    this.#clock = clock;
    this.#log = log;
  }

  async work(task: AgentTask, state: unknown, tools: ModelTools): Promise<Conclusion> {
    const steps = (state ?? []) as Step[];
    const system = ownerPrompt(task, tools.briefing);
    const offered = toolsFor(tools.briefing);
    const opening = conversation(tools.briefing.memory, task.text);
    const deadline = this.#deadline();
    for (;;) {
      const calls = steps.flatMap((step) => step.calls);
      for (const [number, call] of calls.entries()) {
        if (call.result) continue;
        const later = calls.slice(number + 1).filter(({ result }) => !result);
        const result = await tools.use(number, call, later);
        if (result.kind !== 'shown') return result;
        call.result = { text: result.text, failed: result.failed };
        await tools.save(steps);
      }
      const spent = this.#spent(steps);
      if (spent) return stopped(`I’ve stopped, because this request has used its ${spent}, so please ask for less at once.`);
      const step = await this.#ask(
        task.id,
        { system, messages: [...opening, ...steps.flatMap(messagesOf)], tools: offered },
        deadline,
      );
      if ('kind' in step) return step;
      if (step.calls.length === 0) return answerOf(step);
      steps.push(step);
      await tools.save(steps);
    }
  }

  async talk({ id, text, sentAt }: Omit<AgentTask, 'timezone'>, memory: PastRequest[]): Promise<Ended> {
    const step = await this.#ask(id, { system: memberPrompt(sentAt), messages: conversation(memory, text) }, this.#deadline());
    return 'kind' in step ? step : answerOf(step);
  }

  stop(): void {
    this.#stopping.abort();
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

  async #ask(task: string, prompt: Prompt, deadline: number): Promise<Step | Ended> {
    const began = this.#clock.now();
    if (began >= deadline) return down('slow');
    const late = new AbortController();
    const cancel = this.#clock.after(deadline - began, () => late.abort());
    try {
      const result = await generateText({
        ...prompt,
        model: this.#model,
        maxOutputTokens: this.#settings.answer_tokens,
        abortSignal: AbortSignal.any([late.signal, this.#stopping.signal]),
      });
      const step = stepOf(result, prompt.system.length + JSON.stringify(prompt.messages).length);
      this.#log.debug({ task, tokens: step.tokens, duration: this.#clock.now() - began }, 'the model answered');
      return step;
    } catch (error) {
      if (this.#stopping.signal.aborted) throw new Error('The bot is stopping. This request goes on when it starts again.');
      const { trouble, status } = late.signal.aborted ? { trouble: 'slow' as const, status: undefined } : troubleOf(error);
      this.#log.warn({ task, trouble, status }, 'the model gave no answer');
      return down(trouble);
    } finally {
      cancel();
    }
  }
}

function answerOf({ text, cut }: Step): Ended {
  if (!text)
    return stopped(
      cut
        ? 'The model ran out of room before it answered (agent.model.answer_tokens).'
        : 'The model gave an empty answer, so please try again.',
    );
  return { kind: 'answer', markdown: cut ? `${text}…\n\n*The answer was cut off at its length limit.*` : text };
}
