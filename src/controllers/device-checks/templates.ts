import { createHash } from 'node:crypto';
import type { Secret } from '../../api/builtin.js';
import { levelsOf, namedNodes } from '../../api/fencing-spec.js';
import { DEFAULT_SHARED_SECRET, FencingAnnotation, remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { RemediationSpec, RemediationTemplate } from '../../api/remediation.js';
import type { DeviceCheck, NodeReport, TemplateStatus } from '../../api/remediation-status.js';
import {
  boundedReports,
  checksDue,
  type Due,
  type Inputs,
  isValidated,
  JITTER,
  joinInputs,
  validationSample,
  withDeviceCheck,
  withValidation,
  withValidationBegun,
} from '../../decisions/device-checks/device-check.js';
import { warning } from '../../decisions/fencing/events.js';
import type { Cache } from '../../kube/cache.js';
import { updateObject, updateStatus } from '../../kube/updates.js';
import type { Result, WorkQueue } from '../../kube/work-queue.js';
import { childController } from '../../utils/abort.js';
import { SECOND } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { compareText } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import type { Leading } from '../context.js';
import { checkDevices } from './device-round.js';
import { recordEvent } from '../fence-events.js';
import { templateSource } from '../fencing/sources.js';
import type { Services } from './services.js';
import { secretVersionSource } from './sources.js';

/** Nodes join in bursts, and one round can cover them all. */
const GATHER_MS = SECOND;

function digest(parts: readonly string[]): string {
  return createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 12);
}

function secretNames(spec: RemediationSpec): string[] {
  const named = levelsOf(spec)
    .flat()
    .flatMap(({ device }) => [device.sharedSecretName ?? '', ...Object.values(device.nodeSecretNames ?? {})]);
  return [...new Set([spec.sharedSecretName || DEFAULT_SHARED_SECRET, ...named])].filter(Boolean).sort();
}

/** Keeps the templates' annotation for NodeHealthCheck, and checks their devices. */
export class TemplateController {
  readonly templates: Cache<RemediationTemplate>;
  readonly #services: Services;
  readonly #secrets: Cache<Secret>;
  readonly #annotating: WorkQueue;
  readonly #checking: WorkQueue;
  readonly #rounds = new Map<string, AbortController>();
  /** By UID. A CRD from before rekindle drops `status.deviceCheck`, and rounds would then follow without a pause. */
  readonly #lastChecks = new Map<string, DeviceCheck>();

  constructor(services: Services, leading: Leading) {
    this.#services = services;
    this.templates = leading.cache(templateSource);
    this.#secrets = leading.cache(secretVersionSource(services.namespace));
    this.#annotating = leading.queue({ name: 'fence-templates', workers: 2, reconcile: (key) => this.#annotate(key) });
    this.#checking = leading.queue({
      ...{ name: 'fence-device-checks', workers: 4, maxBackoffMs: 60 * SECOND },
      reconcile: (key) => this.#check(key),
    });
  }

  async run(): Promise<void> {
    const { nodes, clock } = this.#services;
    await Promise.all([this.templates.untilListed(), this.#secrets.untilListed(), nodes.untilListed()]);
    let cancelGathering: (() => void) | undefined;
    const checkAllSoon = (): void => {
      cancelGathering ??= clock.after(GATHER_MS, () => {
        cancelGathering = undefined;
        for (const { metadata } of this.templates.values()) this.#checking.add(keyOf(metadata));
      });
    };
    this.#secrets.onChange(checkAllSoon);
    nodes.onChange((_name, now, before) => {
      if (!now || !before) checkAllSoon();
    });
    this.templates.onChange((key, now, before) => {
      const isOther = now?.metadata.uid !== before?.metadata.uid;
      if (isOther && before) this.#lastChecks.delete(before.metadata.uid);
      if (isOther || now?.metadata.generation !== before?.metadata.generation) this.#rounds.get(key)?.abort();
      this.#annotating.add(key);
      this.#checking.add(key);
    });
    await Promise.all([this.#annotating.run(), this.#checking.run()]);
    cancelGathering?.();
  }

  async #annotate(key: string): Promise<Result> {
    const { api, dryRun } = this.#services;
    const template = this.templates.get(key);
    if (!template || dryRun) return {};
    const updated = await updateObject(api, remediationTemplates, template, (current) => {
      const annotations = { [FencingAnnotation.multipleTemplates]: 'true', ...current.metadata.annotations };
      return { ...current, metadata: { ...current.metadata, annotations } };
    });
    if (updated) this.templates.remember(updated);
    return {};
  }

  #nodeNames(): string[] {
    return [...this.#services.nodes.values()].map(({ metadata }) => metadata.name).sort();
  }

  #inputs(namespace: string | undefined, spec: RemediationSpec): Inputs {
    const versionOf = (name: string): string =>
      this.#secrets.get(keyOf({ namespace, name }))?.metadata.resourceVersion ?? '';
    return { secrets: digest(secretNames(spec).map(versionOf)), nodes: digest(this.#nodeNames()) };
  }

  #lastCheck({ status, metadata }: RemediationTemplate): DeviceCheck | undefined {
    return status?.deviceCheck ?? this.#lastChecks.get(metadata.uid);
  }

  async #check(key: string): Promise<Result> {
    const { clock, settings, term, dryRun } = this.#services;
    const template = this.templates.get(key);
    const spec = template?.spec?.template.spec;
    if (!template || !spec || dryRun) return {};
    const inputs = this.#inputs(template.metadata.namespace, spec);
    const intervalMs = settings.deviceCheckIntervalMs;
    const due = checksDue({ template, last: this.#lastCheck(template), inputs, intervalMs, now: clock.now() });
    if (due.scope === 'none') return { requeueAt: due.until };
    const round = childController(term.signal);
    this.#rounds.set(key, round);
    try {
      await this.#beginValidation(template);
      const reports = await this.#ask(template, spec, due.scope, round.signal);
      if (!round.signal.aborted) await this.#finish(template, due.scope, inputs, reports);
    } finally {
      this.#rounds.delete(key);
      round.abort();
    }
    return { requeueAt: clock.now() + GATHER_MS };
  }

  async #beginValidation(template: RemediationTemplate): Promise<void> {
    const { events, clock } = this.#services;
    const { nodes, wanted } = validationSample(template);
    if (isValidated(template) || nodes.length === 0) return;
    if (wanted > nodes.length) {
      const message = `statusValidationSample is ${wanted}, but the template names only ${nodes.length} nodes`;
      recordEvent(events, remediationTemplates, template, warning('StatusValidationSampleExceedsNodes', message));
    }
    await this.#write(template, (current) => withValidationBegun(current, clock.now()));
  }

  #ask(
    template: RemediationTemplate,
    spec: RemediationSpec,
    scope: Due['scope'],
    signal: AbortSignal,
  ): Promise<Map<string, NodeReport>> {
    const { metadata } = template;
    const known = scope === 'newNodes' ? (this.#lastCheck(template)?.nodes ?? {}) : {};
    const inCluster = scope === 'sample' ? [] : this.#nodeNames().filter((name) => !Object.hasOwn(known, name));
    const showsProgress = !isValidated(template);
    // The nodes of the sample need not exist.
    const sample = new Set(scope === 'newNodes' && !showsProgress ? [] : validationSample(template).nodes);
    const onReport = async (node: string, { result }: NodeReport): Promise<void> => {
      if (!showsProgress || !sample.has(node) || result !== 'On' || signal.aborted) return;
      const patch = { status: { validationPassed: { [node]: 'Success' } } };
      await this.#services.api.patch(remediationTemplates, metadata, patch, { subresource: 'status' });
    };
    const nodeNames = [...new Set([...sample, ...inCluster])];
    const round = { spec, namespace: metadata.namespace ?? '', named: new Set(namedNodes(spec)), nodeNames };
    return checkDevices(this.#services, { ...round, signal, onReport });
  }

  #nextAt(now: number): string | undefined {
    const { settings, newId } = this.#services;
    const chance = parseInt(digest([newId()]), 16) / 16 ** 12;
    const intervalMs = settings.deviceCheckIntervalMs * (1 + JITTER * (2 * chance - 1));
    return intervalMs > 0 ? toTimestamp(now + intervalMs) : undefined;
  }

  async #finish(
    template: RemediationTemplate,
    scope: Due['scope'],
    inputs: Inputs,
    reports: ReadonlyMap<string, NodeReport>,
  ): Promise<void> {
    const { clock, nodes } = this.#services;
    const { metadata } = template;
    const now = clock.now();
    const earlier = scope === 'newNodes' ? this.#lastCheck(template) : undefined;
    const all = [...new Map([...Object.entries(earlier?.nodes ?? {}), ...reports])];
    const deviceCheck: DeviceCheck = {
      ...(earlier ?? { finishedAt: toTimestamp(now), nextAt: this.#nextAt(now) }),
      observedGeneration: metadata.generation,
      request: metadata.annotations?.[FencingAnnotation.checkRequest],
      inputs: joinInputs(inputs),
      nodes: boundedReports(new Map(all.filter(([name]) => nodes.get(name)).sort(([a], [b]) => compareText(a, b)))),
    };
    await this.#write(template, (current) => {
      const status = earlier && isValidated(template) ? (current.status ?? {}) : withValidation(current, reports, now);
      return scope === 'sample' ? status : withDeviceCheck(status, deviceCheck, now);
    });
    if (scope !== 'sample') this.#lastChecks.set(metadata.uid, deviceCheck);
  }

  /** Reads the template afresh, because a round is long and must not be lost to a conflict. */
  async #write(
    { metadata }: RemediationTemplate,
    change: (current: RemediationTemplate) => TemplateStatus,
  ): Promise<void> {
    const { api } = this.#services;
    const current = await api.get(remediationTemplates, metadata);
    if (current?.metadata.uid !== metadata.uid || current.metadata.generation !== metadata.generation) return;
    this.templates.remember(await updateStatus(api, remediationTemplates, current, change(current)));
  }
}
