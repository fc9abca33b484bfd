import type { NodeReboot } from '../../../../src/api/node-reboot.js';
import type { Witness } from '../../../../src/api/watchdog.js';
import { isConflict } from '../../../../src/kube/api-error.js';
import type { CallOptions, Page, PageQuery, WriteOptions } from '../../../../src/kube/api.js';
import { sleep } from '../../../../src/utils/clock.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { KubeObject, ObjectRef, Resource } from '../../../../src/utils/kube-object.js';
import type { MergePatch } from '../../../../src/utils/merge-patch.js';
import { MemoryApi } from '../api/memory-api.js';
import type { Process } from '../world/process.js';
import type { Site } from './site.js';

const PROMPT_MS = 100;
const TIMEOUT_MS = 15 * SECOND;

const witnessesIn = (object: Pick<NodeReboot, 'status'>): (readonly Witness[])[] => {
  const witnesses = object.status?.agent?.watchdog?.arming?.witnesses;
  return witnesses ? [witnesses] : [];
};

/** The client of a watchdog's thread. An outage also takes the replies that were on their way, and may be silent. */
export class ThreadApi extends MemoryApi {
  /** When a request last failed, or was slow. */
  failedAt = -Infinity;
  /** One of its writes has been confirmed. */
  hasWritten = false;
  /** The witnesses in its last confirmed write, and in each write that it has sent since. */
  witnessSets: (readonly Witness[])[] = [];
  readonly #site: Site;
  readonly #process: Process;

  constructor(site: Site, process: Process) {
    super(process);
    this.#site = site;
    this.#process = process;
  }

  override listPage<T extends KubeObject>(
    resource: Resource<T>,
    query: PageQuery,
    options?: CallOptions,
  ): Promise<Page<T>> {
    return this.#await(super.listPage(resource, query, options), options);
  }

  override async patch<T extends KubeObject>(
    resource: Resource<T>,
    ref: ObjectRef,
    patch: MergePatch,
    options?: WriteOptions,
  ): Promise<T> {
    this.witnessSets.push(...witnessesIn(patch));
    const reply = super.patch(resource, ref, patch, options);
    this.#site.onMoment(ref.name, 'step');
    const written = await this.#await(reply, options);
    this.hasWritten = true;
    this.witnessSets = witnessesIn(written as NodeReboot);
    return written;
  }

  async #await<T>(reply: Promise<T>, options: CallOptions | undefined): Promise<T> {
    const [site, process] = [this.#site, this.#process];
    const sentAt = site.now;
    const isAnswered = await reply.then(() => true, isConflict);
    if (!isAnswered || process.isCutOff || site.now - sentAt > PROMPT_MS) this.failedAt = site.now;
    if (!process.isCutOff) return reply;
    if (site.random.chance(0.5)) await sleep(process.clock, options?.timeoutMs ?? TIMEOUT_MS, options?.signal);
    this.failedAt = site.now;
    throw new Error('the API server did not answer');
  }
}
