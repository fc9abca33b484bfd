import { hasGoAhead, openRequestsFor } from '../../api/go-ahead.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import { hasStatus } from '../../kube/api-error.js';
import type { Cache } from '../../kube/cache.js';
import { list } from '../../kube/list.js';
import { updateObject } from '../../kube/updates.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf, UserError } from '../../utils/errors.js';
import type { Session } from '../cluster/session.js';
import { warn } from '../output.js';
import { type CommandResult, runUserCommand } from '../user-command.js';
import type { Interrupts } from './interrupts.js';
import type { Ledger } from './ledger.js';
import { progressView, type Row } from './progress.js';
import { claimOf, commandName, RunAnnotation, type Wish } from './requests.js';
import { type Job, LOST, nextStep, ownRequest, type RunFacts, type Step } from './steps.js';

const TICK_MS = 200;
/** So that asking for a large pool does not keep the first drained nodes waiting. */
const CREATIONS_IN_A_PASS = 20;
/** How long a run that has stopped tries to reach the API server. */
const PATIENCE_MS = 30 * SECOND;

interface RolloutSetup extends Interrupts {
  readonly session: Session;
  readonly requests: Cache<MaintenanceRequest>;
  readonly ledger: Ledger;
  readonly command: readonly string[];
  readonly wish: Wish;
  readonly run: string;
  readonly runner: string;
}

/** Above 128 a shell tells of a signal, and ssh of a lost connection. */
function stageAfter({ end, code }: CommandResult): Job['stage'] {
  if (end === 'succeeded') return 'succeeded';
  return end === 'unstarted' || (code !== undefined && code <= 128) ? 'failed' : 'cutOff';
}

/** Takes nodes through a command. It starts a command or deletes a request only if that request has not changed since. */
export class Rollout {
  readonly #setup: RolloutSetup;
  readonly #jobs: Map<string, Job>;
  #hasFailed = false;
  #trouble: { readonly since: number; readonly message: string } | undefined;

  constructor(setup: RolloutSetup, jobs: readonly Job[]) {
    this.#setup = setup;
    this.#jobs = new Map(jobs.map((job) => [job.name, job]));
  }

  /** Resolves only when no command of it runs. A job with no `ending` was given up for want of the API server. */
  async run(): Promise<Job[]> {
    const { session, requests } = this.#setup;
    const show = progressView(session, requests);
    try {
      await this.#adopt();
      while (this.#open().length > 0 && !this.#hasGivenUp()) {
        const rows = await this.#pass();
        show(this.#headline(), rows);
        await sleep(session.clock, this.#trouble ? SECOND : TICK_MS);
      }
    } finally {
      session.aside.show([]);
      if (!this.#trouble)
        await this.#leave().catch((error: unknown) =>
          warn(`cannot release this run's requests, so they stay: ${messageOf(error)}`),
        );
    }
    return [...this.#jobs.values()];
  }

  get #isStopping(): boolean {
    return this.#hasFailed || this.#setup.stop.aborted;
  }

  #open(): Job[] {
    return [...this.#jobs.values()].filter(({ ending }) => !ending);
  }

  #update(name: string, change: Partial<Job>): void {
    const job = this.#jobs.get(name);
    if (job) this.#jobs.set(name, { ...job, ...change });
    this.#hasFailed ||= change.ending?.result === 'Failed' || change.failure !== undefined;
  }

  #own({ name }: Job): MaintenanceRequest | undefined {
    return ownRequest({ request: this.#setup.requests.get(commandName(name)), runner: this.#setup.runner });
  }

  #finished(): string {
    return [...this.#jobs.values()].flatMap(({ stage, token }) => (stage === 'succeeded' ? token : [])).join();
  }

  #hasGivenUp(): boolean {
    const { session, cut } = this.#setup;
    if (!this.#trouble || !this.#isStopping || this.#open().some(({ stage }) => stage === 'running')) return false;
    return cut.aborted || session.clock.monotonic() - this.#trouble.since > PATIENCE_MS;
  }

  #headline(): string {
    if (this.#trouble) return `Retrying: ${this.#trouble.message}`;
    if (this.#setup.cut.aborted) return 'Ending the commands. Their nodes stay in maintenance.';
    if (this.#setup.stop.aborted) return 'Stopping once the running commands end. Another Ctrl-C ends them now.';
    if (this.#hasFailed) return 'A node has failed. Stopping once the running commands end.';
    return `${this.#jobs.size - this.#open().length} of ${this.#jobs.size} done. After Ctrl-C no other node starts.`;
  }

  /** Makes the requests that an earlier run left ours, unless somebody else is doing just that. */
  async #adopt(): Promise<void> {
    const { session, requests, wish, run, runner } = this.#setup;
    const left = this.#open().flatMap(({ name, uid }) => (uid ? (requests.get(commandName(name)) ?? []) : []));
    for (const request of left.filter(({ metadata }) => !metadata.deletionTimestamp)) {
      const stored = await updateObject(session.api, maintenanceRequests, request, (current) => {
        const [seen, now] = [claimOf(request), claimOf(current)];
        if (now.runner !== seen.runner || now.command !== seen.command) {
          throw new UserError(`${request.spec.nodeName}: another run is at work on it. Wait until that has ended.`);
        }
        const ours = {
          [RunAnnotation.run]: run,
          [RunAnnotation.runner]: runner,
          [RunAnnotation.finished]: this.#finished(),
        };
        const metadata = { ...current.metadata, annotations: { ...current.metadata.annotations, ...ours } };
        return { ...current, metadata, spec: { ...current.spec, ...wish } };
      });
      if (stored) requests.remember(stored);
    }
  }

  /** Lets the next run have the requests that stay. If this fails, that run must find out that this process is gone. */
  async #leave(): Promise<void> {
    const { session, runner } = this.#setup;
    // Not from our copy, which may lack a request whose creation was never confirmed.
    for (const request of await list(session.api, maintenanceRequests)) {
      const job = this.#jobs.get(request.spec.nodeName);
      if (!job || !ownRequest({ request, runner })) continue;
      if (job.stage === 'todo' && !job.isLeftOver) await this.#delete(request);
      else {
        await updateObject(session.api, maintenanceRequests, request, (current) => {
          const { [RunAnnotation.runner]: present, ...rest } = current.metadata.annotations ?? {};
          const annotations = { ...rest, [RunAnnotation.finished]: this.#finished() };
          return present === runner ? { ...current, metadata: { ...current.metadata, annotations } } : current;
        });
      }
    }
  }

  async #pass(): Promise<Row[]> {
    const { session, requests, runner, wish } = this.#setup;
    const open = this.#open();
    const hasLeftOvers = open.some(({ isLeftOver }) => isLeftOver);
    const hasWaiting = open.some(({ stage }) => stage === 'todo');
    const rows: Row[] = [];
    let creations = 0;
    for (const { name } of open) {
      // A command may have ended during the last write.
      const job = this.#jobs.get(name);
      if (!job) continue;
      const request = requests.get(commandName(name));
      const others = request && hasGoAhead(request) ? openRequestsFor(name, requests.values()) : [];
      const facts: RunFacts = {
        ...{ request, others: others.filter((other) => other !== request), runner, requester: wish.requester },
        ...{ isStopping: this.#isStopping, hasLeftOvers, hasWaiting },
      };
      const step = nextStep(job, facts);
      if (step.kind === 'wait') rows.push({ name, ...step });
      if (step.kind === 'wait' || (step.kind === 'create' && ++creations > CREATIONS_IN_A_PASS)) continue;
      try {
        await this.#act(step, job, ownRequest(facts));
      } catch (error) {
        // The next pass sees what has changed. After a lost race for one node, it asks for no other.
        if (hasStatus(error, 404, 409)) creations = Infinity;
        else if (hasStatus(error, 400, 401, 403, 422)) {
          this.#update(name, { ending: { result: 'Failed', message: messageOf(error) } });
        } else {
          this.#trouble = { since: this.#trouble?.since ?? session.clock.monotonic(), message: messageOf(error) };
          return rows;
        }
      }
    }
    this.#trouble = undefined;
    return rows;
  }

  async #act(step: Step, job: Job, own: MaintenanceRequest | undefined): Promise<void> {
    if (step.kind === 'create') await this.#create(job);
    else if (step.kind === 'close') this.#update(job.name, { ending: step.ending });
    else if (step.kind === 'alarm') {
      this.#setup.session.aside.print([[{ text: `${job.name}: ${LOST}, while its command runs`, tone: 'red' }]]);
      this.#hasFailed = true;
    } else if (!own) return;
    else if (step.kind === 'start') await this.#start(job, own);
    else if (step.kind === 'markFailed') await this.#annotate(own, { [RunAnnotation.command]: 'failed' });
    else if (step.kind === 'giveBack') await this.#giveBack(own);
    else if (step.kind === 'withdraw') {
      await this.#delete(own);
      this.#update(job.name, { ending: step.ending });
    }
  }

  async #create({ name }: Job): Promise<void> {
    const { session, requests, wish, run, runner } = this.#setup;
    const metadata = {
      name: commandName(name),
      annotations: { [RunAnnotation.run]: run, [RunAnnotation.runner]: runner },
    };
    const created = await session.api.create(maintenanceRequests, { metadata, spec: { ...wish, nodeName: name } });
    requests.remember(created);
    this.#update(name, { uid: created.metadata.uid });
  }

  async #start({ name, token }: Job, request: MaintenanceRequest): Promise<void> {
    const { session, command, wish, ledger, cut } = this.#setup;
    // The write also proves that the go-ahead still stands.
    await this.#annotate(request, { [RunAnnotation.command]: 'started', [RunAnnotation.finished]: this.#finished() });
    if (this.#isStopping) return;
    this.#update(name, { stage: 'running', uid: request.metadata.uid });
    const env = { REKINDLE_NODE: name, REKINDLE_REASON: wish.reason ?? '' };
    const onLine = (line: string): void => session.aside.print([[{ text: `${name} |`, tone: 'dim' }, ` ${line}`]]);
    void runUserCommand(session.clock, { command, env, timeoutMs: 0, signal: cut, onLine }).then((result) => {
      const stage = stageAfter(result);
      if (stage === 'succeeded') ledger.add(token, session.clock.now());
      this.#update(name, { stage, failure: stage === 'succeeded' ? undefined : result.message });
    });
  }

  /** The list of finished nodes first moves to a request that stays, so that another machine can go on. */
  async #giveBack(request: MaintenanceRequest): Promise<void> {
    const heirs = [...this.#jobs.values()].flatMap((job) => (job.stage === 'succeeded' ? [] : (this.#own(job) ?? [])));
    const heir = heirs.at(-1);
    const wasStopping = this.#isStopping;
    if (heir) {
      const annotations = { [RunAnnotation.finished]: this.#finished() };
      await this.#setup.session.api.patch(maintenanceRequests, heir.metadata, { metadata: { annotations } });
    }
    if (this.#isStopping === wasStopping) await this.#delete(request);
  }

  async #annotate({ metadata }: MaintenanceRequest, annotations: Record<string, string>): Promise<void> {
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations } };
    this.#setup.requests.remember(await this.#setup.session.api.patch(maintenanceRequests, metadata, patch));
  }

  async #delete({ metadata }: MaintenanceRequest): Promise<void> {
    const { uid, resourceVersion } = metadata;
    await this.#setup.session.api.delete(maintenanceRequests, metadata, { uid, resourceVersion });
  }
}
