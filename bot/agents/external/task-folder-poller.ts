import { LRUCache } from 'lru-cache';
import { HOUR, MINUTE, SECOND } from '../../../core/clock.ts';
import { isOwner } from '../../../core/people.ts';
import { Pump } from '../../../store/pump.ts';
import type { Context } from '../../handlers/context.ts';
import { noteRemembered } from '../../privacy/external-knowledge.ts';
import { changeHandoff, HANDOFFS_TOPIC, type Handoff, handoffById, handoffNamed } from '../../state/handoffs.ts';
import { openTask } from '../../state/tasks.ts';
import { giveFiles } from './attachments.ts';
import { resultIn, takeResult, withdrawEnded } from './close.ts';
import { adopt, isSpent, standingOfFile } from './dropped.ts';
import { AgentFolder } from './folder.ts';
import { makeTaskFile } from './hand-off.ts';
import { parseTask, type TaskFile } from './task-file.ts';

/** A folder is looked at, not watched: a watch hears nothing through many container and network mounts. */
const LOOK_EVERY = { busy: 200, idle: 5 * SECOND };
/** A result that was not renamed into place may be half written, so it is read once it has stayed the same for this long. */
const SETTLES_IN = 200;
/** After a start, the time in which a result that came meanwhile is found before any deadline is. */
const GRACE = MINUTE;

/** Keeps each owner's `tasks` and `results` in step with their handoffs. */
export class TaskFolderPoller {
  readonly #context: Context;
  readonly #template: string;
  readonly #pump: Pump;
  /** How each result looked, and since when. */
  readonly #seen = new LRUCache<string, { stamp: string; since: number }>({ max: 10_000 });
  /** How each task file looked when it was found to be nothing that the bot answers. */
  readonly #passedOver = new LRUCache<string, string>({ max: 10_000 });
  /** Owners whose folder is in trouble, so that the log says so once an hour. */
  readonly #quietUntil = new Map<string, number>();
  #settling = new Set<string>();
  #nextRound = 0;

  constructor(context: Context, template: string) {
    this.#context = context;
    this.#template = template;
    this.#pump = new Pump(() => this.#step(), context.store.clock, context.log);
  }

  get busy(): boolean {
    return this.#pump.busy;
  }

  /** Comes before the job worker starts. */
  async start(): Promise<void> {
    const { store } = this.#context;
    await store.write(({ db, now }) =>
      db
        .updateTable('handoffs')
        .set({ deadline_at: now + GRACE })
        .where('closed_at', 'is', null)
        .where('deadline_at', '<', now + GRACE)
        .execute(),
    );
    for (const owner of await this.#owners()) await this.#guarded(owner, () => this.folder(owner).prepare());
    this.#pump.follow(store, HANDOFFS_TOPIC);
  }

  stop(): Promise<void> {
    return this.#pump.stop();
  }

  /** The file as it stands, or why it is no task. */
  async taskFile(owner: string, name: string): Promise<TaskFile | string | undefined> {
    const source = await this.folder(owner).read('tasks', name);
    return typeof source === 'string' ? parseTask(source) : source?.message;
  }

  /** Takes note of other programs' tasks. It also comes before each call and command, so that none is missed by a task. */
  findDropped(owner: string): Promise<void> {
    return this.#guarded(owner, () => this.#adoptAll(owner));
  }

  async #step(): Promise<number> {
    const { db, clock } = this.#context.store;
    const inHand = await db.selectFrom('handoffs').selectAll().where('file', 'in', ['due', 'there']).orderBy('id').execute();
    const busy = new Set([...inHand.map(({ owner }) => owner), ...this.#settling]);
    this.#settling = new Set();
    const round = clock.now() >= this.#nextRound;
    if (round) this.#nextRound = clock.now() + LOOK_EVERY.idle;
    for (const owner of new Set([...busy, ...(round ? await this.#owners() : [])])) {
      await this.findDropped(owner);
      for (const name of (await this.#guarded(owner, () => this.folder(owner).names('results'))) ?? [])
        await this.#guarded(owner, () => this.#takeResult(owner, name));
      for (const { id } of inHand.filter((handoff) => handoff.owner === owner)) await this.#guarded(owner, () => this.#file(id));
    }
    return busy.size + this.#settling.size > 0 ? clock.now() + LOOK_EVERY.busy : this.#nextRound;
  }

  async #adoptAll(owner: string): Promise<void> {
    const { store, log } = this.#context;
    const folder = this.folder(owner);
    for (const name of await folder.names('tasks')) {
      const known = await handoffNamed(store.db, owner, name);
      const stamp = known && !isSpent(known) ? undefined : await folder.stamp('tasks', name);
      if (!stamp || this.#passedOver.get(`${owner} ${name}`) === stamp) continue;
      const file = await this.taskFile(owner, name);
      if (file === undefined) continue;
      const standing = typeof file === 'string' ? file : standingOfFile(name, file, owner);
      if (typeof file !== 'string' && standing === 'ours_to_answer') {
        await store.write((tx) => adopt(tx, owner, name, file));
        continue;
      }
      // The agent may read it all the same.
      await store.write((tx) => noteRemembered(tx, owner, 'private'));
      this.#passedOver.set(`${owner} ${name}`, stamp);
      if (standing !== 'bridged') log.warn({ owner, task: name, why: standing }, 'a task file is left alone');
    }
  }

  async #takeResult(owner: string, name: string): Promise<void> {
    const { store, log } = this.#context;
    const folder = this.folder(owner);
    const handoff = await handoffNamed(store.db, owner, name);
    const source = handoff && (await this.#hasSettled(owner, name)) ? await folder.read('results', name) : undefined;
    if (!handoff || source === undefined || (typeof source === 'string' && !source.trim())) return;
    const late = handoff.state === 'closed';
    if (!late) {
      const result = typeof source === 'string' ? await resultIn(this.#context, folder, handoff, source) : source;
      if (!(await store.write((tx) => takeResult(tx, this.#context, handoff.id, result)))) return;
    }
    // The task goes first, so that an agent never finds it without its result and does it again.
    await this.#file(handoff.id);
    await folder.remove('results', name);
    if (late) log.info({ task: name }, 'a result came after its task had ended');
  }

  async #hasSettled(owner: string, name: string): Promise<boolean> {
    const [key, now] = [`${owner} ${name}`, this.#context.store.clock.now()];
    const stamp = await this.folder(owner).stamp('results', name);
    if (!stamp) return false;
    const seen = this.#seen.get(key);
    if (seen?.stamp === stamp && now - seen.since >= SETTLES_IN) return true;
    if (seen?.stamp !== stamp) this.#seen.set(key, { stamp, since: now });
    this.#settling.add(owner);
    return false;
  }

  /** Writes or removes the handoff's task file, whichever is due. */
  async #file(id: number): Promise<void> {
    const { store, settings } = this.#context;
    const handoff = await handoffById(store.db, id);
    if (!handoff || handoff.file === 'gone') return;
    const folder = this.folder(handoff.owner);
    const mark = (change: Partial<Handoff>): Promise<void> => store.write((tx) => changeHandoff(tx, id, change));
    if (handoff.state === 'closed') {
      await folder.remove('tasks', handoff.name);
      await folder.removeAttachments(handoff.name);
      return mark({ file: 'gone' });
    }
    if (handoff.state === 'answered') return;
    const task = await openTask(store.db, handoff.task);
    if (!task) return store.write((tx) => withdrawEnded(tx, this.#context, handoff.owner));
    if (handoff.file !== 'due') return;
    const files = await giveFiles(this.#context, folder, handoff);
    await folder.writeTask(handoff.name, await makeTaskFile(this.#context, handoff, task, files));
    await mark({ file: 'there', deadline_at: store.clock.now() + settings.agentTimeout });
  }

  async #owners(): Promise<string[]> {
    const { store, settings } = this.#context;
    const workspaces = await store.db.selectFrom('workspaces').select('owner').where('retired_at', 'is', null).execute();
    const named = settings.people.owners.filter((owner) => !owner.includes('*'));
    return [...new Set([...named, ...workspaces.map(({ owner }) => owner)])].filter((owner) => isOwner(owner, settings.people));
  }

  /** One file holds no other up, and one owner's folder nobody else's. */
  async #guarded<T>(owner: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (err) {
      const { log, store } = this.#context;
      if (store.clock.now() < (this.#quietUntil.get(owner) ?? 0)) return undefined;
      this.#quietUntil.set(owner, store.clock.now() + HOUR);
      log.error({ err, owner }, 'an agent workspace cannot be used; check agent.workspace');
      return undefined;
    }
  }

  folder(owner: string): AgentFolder {
    return new AgentFolder(this.#template, owner);
  }
}
