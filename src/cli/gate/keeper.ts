import { type Node, nodes } from '../../api/builtin.js';
import { gateAnswer, type GateMoment, parseGateRound } from '../../api/gate.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { GATE_PREFIX } from '../../api/reboot-vocabulary.js';
import { roundOfAnnotation } from '../../decisions/reboot/marks.js';
import type { CachePorts } from '../../kube/cache.js';
import { updateObject } from '../../kube/updates.js';
import { WorkQueue } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import type { CommandResult, UserCommand } from '../user-command.js';

export interface KeeperPorts extends CachePorts {
  readonly signal: AbortSignal;
  readonly run: (call: Pick<UserCommand, 'env' | 'signal' | 'onLine'>) => Promise<CommandResult>;
}

/** One asking of the gate. The annotation alone would not tell two apart, since each says `waiting`. */
interface Question {
  readonly id: string;
  readonly workId: string;
  readonly when: GateMoment;
}

/** What is in hand for one node. */
interface Job {
  readonly id: string;
  readonly stop: AbortController;
  /** Kept until it is written, so that a lost connection does not run the command twice. */
  answer?: string;
}

/** Runs a command for each node that waits at one gate, one run at a time for a node, and writes its answer. */
export class Keeper {
  readonly #gate: string;
  readonly #key: string;
  readonly #ports: KeeperPorts;
  readonly #queue: WorkQueue;
  /** By node: the id of the question that the watch shows. */
  readonly #asked = new Map<string, string>();
  readonly #jobs = new Map<string, Job>();

  constructor(gate: string, parallel: number, ports: KeeperPorts) {
    this.#gate = gate;
    this.#key = GATE_PREFIX + gate;
    this.#ports = ports;
    const reconcile = (name: string): Promise<object> => this.#serve(name).then(() => ({}));
    this.#queue = new WorkQueue({ name: 'gate', workers: parallel, reconcile }, ports);
  }

  /** Resolves when the signal has aborted and every command has ended. */
  run(): Promise<void> {
    return this.#queue.run();
  }

  /** Tell it of every change to a Node. */
  notice(name: string, node: Node | undefined): void {
    const id = this.#questionOn(node)?.id;
    if (id === this.#asked.get(name)) return;
    this.#jobs.get(name)?.stop.abort();
    this.#jobs.delete(name);
    if (id === undefined) {
      this.#asked.delete(name);
    } else {
      this.#asked.set(name, id);
      this.#queue.add(name);
    }
  }

  #questionOn(node: Node | undefined): Question | undefined {
    const value = node?.metadata.annotations?.[this.#key];
    if (!node || value === undefined || gateAnswer(value).is !== 'waiting') return undefined;
    const round = parseGateRound(roundOfAnnotation(node, this.#key));
    return round && { ...round, id: `${node.metadata.uid}/${round.workId}/${round.when}` };
  }

  async #serve(name: string): Promise<void> {
    const id = this.#asked.get(name);
    if (id === undefined) return;
    const job = this.#jobs.get(name) ?? { id, stop: childController(this.#ports.signal) };
    this.#jobs.set(name, job);
    job.answer ??= await this.#findAnswer(name, job);
    if (job.answer !== undefined) await this.#write(name, id, job.answer);
    job.stop.abort();
    if (this.#jobs.get(name) !== job) return;
    this.#jobs.delete(name);
    // The watch may never show our answer, if somebody asks again while it is down.
    this.#asked.delete(name);
  }

  /** Undefined if the question is no longer open, or the command was stopped. */
  async #findAnswer(name: string, { id, stop: { signal } }: Job): Promise<string | undefined> {
    const { api, run } = this.#ports;
    // The watch may be behind. And a kubelet can write its Node's annotations, but cannot make work.
    const [node, record] = await Promise.all([api.get(nodes, { name }), api.get(nodeReboots, { name })]);
    const [question, work] = [this.#questionOn(node), record?.status?.work];
    if (question?.id !== id || work?.id !== question.workId) return undefined;
    const { when } = question;
    if (when === 'beforeDrain' && work.result) return undefined;
    const log = this.#ports.log.child({ node: name, when });
    log.info({}, 'running the command');
    const env = { REKINDLE_NODE: name, REKINDLE_GATE: this.#gate, REKINDLE_WHEN: when, REKINDLE_REASON: work.reason };
    const { end, message } = await run({ env, signal, onLine: (line) => log.info({ line }, 'output') });
    const isFailure = end !== 'succeeded' && end !== 'stopped';
    log[isFailure ? 'warn' : 'info']({}, `the command ${message}`);
    // Its output stays in the log: it may hold a secret, and a Node has many readers.
    if (isFailure) return `failed: the command ${message}`;
    return end === 'succeeded' ? 'done' : undefined;
  }

  /** Under the Node's resource version, so that the answer cannot land on a later question. */
  async #write(name: string, id: string, answer: string): Promise<void> {
    const { api, log } = this.#ports;
    const node = await api.get(nodes, { name });
    if (!node) return;
    const written = await updateObject(api, nodes, node, (current) => {
      if (this.#questionOn(current)?.id !== id) return current;
      const annotations = { ...current.metadata.annotations, [this.#key]: answer };
      return { ...current, metadata: { ...current.metadata, annotations } };
    });
    const hasLanded = written?.metadata.annotations?.[this.#key] === answer;
    log.info({ node: name, answer }, hasLanded ? 'answered' : 'not answered: the gate no longer waits for this run');
  }
}
