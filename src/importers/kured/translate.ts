import { rebootPolicies } from '../../api/reboot-resources.js';
import { KuredAnnotation } from '../../api/reboot-vocabulary.js';
import { formatDuration, SECOND } from '../../utils/duration.js';
import { quoted } from '../../utils/text.js';
import { importAgent } from './agent.js';
import { compact, type Fields, textOf } from './fields.js';
import type { ImportContext, Installation } from './installation.js';
import type { KuredFlag } from './kured-flags.js';
import { importPlacement } from './placement.js';
import { importSchedule } from './schedule.js';
import { importScraping } from './scraping.js';
import { importNotifications, importPrometheus } from './services.js';
import { Settings } from './settings.js';
import { askFor, unfilledIn } from './variables.js';

export interface Translation {
  readonly policy: Fields;
  /** For rekindle's chart. */
  readonly values: {
    readonly agent: Fields;
    readonly controller?: { readonly kuredDaemonSet: string };
    readonly serviceMonitor?: Fields;
  };
}

const WHY_LEFT_OUT: readonly (readonly [RegExp, string])[] = [
  [/^alert-/, 'has no effect without a Prometheus URL'],
  [/^message-template-/, 'has no effect without a notify URL'],
  [/^slack-/, 'has no effect in kured today, and is left out: the webhook decides'],
  [/^metrics-/, "is not carried over: rekindle's chart sets the address of the metrics"],
  [/^log-format/, 'is not carried over: rekindle always logs JSON'],
];

function labelsOf(settings: Settings, flag: KuredFlag): Fields {
  const pairs = (settings.commaList(flag) ?? []).map((text) => {
    const [key = '', value] = text.split('=');
    if (value === undefined) settings.fail(flag, `${quoted(text)} is not of the form key=value`);
    return [key, value] as const;
  });
  return Object.fromEntries(pairs);
}

function drainOf(settings: Settings): Fields {
  const timeout = settings.duration('drain-timeout');
  const forces = settings.isOn('force-reboot');
  if (forces && !timeout) {
    settings.warn(
      'force-reboot',
      'kured also rebooted after an error in the drain. The policy does so only at spec.drain.timeout, which is unset',
    );
  }
  const grace = settings.integer('drain-grace-period') ?? -1;
  const skipWait = settings.integer('skip-wait-for-delete-timeout') ?? 0;
  return {
    timeout: timeout ?? '0s',
    ...compact({
      onTimeout: forces && 'Reboot',
      delay: settings.duration('drain-delay'),
      gracePeriodSeconds: grace >= 0 && grace,
      podSelector: settings.text('drain-pod-selector'),
      skipWaitForDeleteTimeout: skipWait > 0 && formatDuration(skipWait * SECOND),
    }),
  };
}

function isLockedByHand(settings: Settings, { annotations = {} }: Installation, { findings }: ImportContext): boolean {
  const key = settings.text('lock-annotation') || KuredAnnotation.Lock;
  if (key !== KuredAnnotation.Lock) {
    settings.warn(
      'lock-annotation',
      `rekindle heeds only ${KuredAnnotation.Lock}, so stop this kured before rekindle starts`,
    );
  }
  const isLocked = /"nodeID"\s*:\s*"manual"/.test(textOf(annotations[key]) ?? '');
  if (isLocked) findings.warn(key, 'kured is paused by hand, so the policy is paused too');
  return isLocked;
}

/** `namespace/name` of the DaemonSet that carries the lock; undefined if the input does not say. */
function lockHolder(settings: Settings, installation: Installation, context: ImportContext): string | undefined {
  const { name, namespace } = installation.isFromChart ? installation : { name: 'kured', namespace: 'kube-system' };
  // These often come from the pod's own fields, and a wrong guess costs less than an import that cannot go on.
  const known = (flag: KuredFlag, fallback?: string): string | undefined =>
    settings.raw(flag)?.unknown.length ? undefined : (settings.text(flag) ?? fallback);
  const parts = [known('ds-namespace', namespace), known('ds-name', name)];
  return parts.every((part) => part && unfilledIn(part, context).length === 0) ? parts.join('/') : undefined;
}

function lockTtlOf(settings: Settings): string | undefined {
  const lockTtl = settings.duration('lock-ttl');
  if (lockTtl) {
    settings.warn(
      'lock-ttl',
      'now counts from when a node goes down, and two failed nodes in a row halt the policy (spec.maxFailures)',
    );
  }
  return lockTtl;
}

export function translate(installation: Installation, context: ImportContext, givenName?: string): Translation {
  const settings = new Settings(installation, context);
  const name = givenName ?? installation.name ?? 'kured';
  askFor(unfilledIn(name, context), 'the name', context);
  const placement = importPlacement(installation, context);
  const { schedule, never, openMs } = importSchedule(settings, installation, context);
  const spec = compact({
    nodeSelector: placement.nodeSelector,
    paused: isLockedByHand(settings, installation, context) || never,
    maxUnavailable: Math.max(1, settings.integer('concurrency') ?? 1),
    schedule,
    blockers: compact({
      podSelectors: settings.list('blocking-pod-selector'),
      prometheus: importPrometheus(settings, name),
    }),
    annotateNodes: settings.isOn('annotate-nodes'),
    preferNoScheduleTaint: settings.text('prefer-no-schedule-taint'),
    preRebootNodeLabels: labelsOf(settings, 'pre-reboot-node-labels'),
    postRebootNodeLabels: labelsOf(settings, 'post-reboot-node-labels'),
    drain: drainOf(settings),
    rebootDelay: settings.duration('reboot-delay'),
    lockTtl: lockTtlOf(settings),
    lockReleaseDelay: settings.duration('lock-release-delay'),
    notifications: importNotifications(settings, name),
  });
  const agent = { enabled: true, ...placement.agent, ...importAgent(settings, installation, openMs) };
  const kuredDaemonSet = lockHolder(settings, installation, context);
  const serviceMonitor = importScraping(installation.metrics, context);
  // The chart tells each agent its node.
  for (const flag of settings.leftOver().filter((other) => other !== 'node-id')) {
    settings.warn(flag, WHY_LEFT_OUT.find(([pattern]) => pattern.test(flag))?.[1] ?? 'is not carried over');
  }
  return {
    policy: { apiVersion: rebootPolicies.apiVersion, kind: rebootPolicies.kind, metadata: { name }, spec },
    values: {
      agent,
      ...(kuredDaemonSet && { controller: { kuredDaemonSet } }),
      ...(serviceMonitor && { serviceMonitor }),
    },
  };
}
