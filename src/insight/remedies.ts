import { gateAnswer } from '../api/gate.js';
import { DEFAULT_NAMESPACE } from '../api/install.js';
import { isInMaintenance } from '../api/maintenance-state.js';
import { isReady } from '../api/node.js';
import {
  GATE_PREFIX,
  IGNORE_LABEL,
  KuredAnnotation,
  NODE_LEASE,
  OLD_KERNEL,
  type WaitReason,
} from '../api/reboot-vocabulary.js';
import { refOf } from '../utils/kube-object.js';
import { sameJson } from '../utils/merge-patch.js';
import { agentState, type Situation } from './explanation.js';
import { type FenceSummary, isLeftUnfenced } from './fence-summary.js';
import { awaitsRelease } from './health.js';
import { aboutMaintenance, awaitsMaintenance, hurryMaintenance } from './maintenance-remedies.js';
import { behindCanaries, failedCanary } from './stage-remedies.js';
import type { Advice, Suggestion, Words } from './suggestion.js';
import { openDrill, openRequest } from './work-state.js';

interface Remedy {
  readonly purpose: string;
  /** A command, not yet quoted for a shell. */
  readonly words: Words;
}

const SCHEDULE: readonly string[] = ['Window', 'Freeze'] satisfies WaitReason[];
const FORCIBLE: readonly string[] = [
  'BlockingPod',
  'Prometheus',
  'DisruptionBudget',
  'Eviction',
] satisfies WaitReason[];

const policyName = ({ summary }: Situation): string => summary.policy ?? '';
const hasCanaries = ({ policy }: Situation): boolean => (policy?.spec?.after?.length ?? 0) > 0;
const podsOn = (name: string): Words => ['kubectl', 'get', 'pods', '-A', `--field-selector=spec.nodeName=${name}`];

const confirmOff = (name: string): Suggestion => [
  'act',
  'Only if you know that the machine is off, release its pods',
  ['rekindle', 'fence', 'confirm', name],
];

/** One request with every flag that is needed, since a later request replaces the flags of an earlier one. */
const override: Advice = (situation) => {
  const { name, record, summary } = situation;
  const waitsFor = (reasons: readonly string[]): boolean =>
    summary.waitingFor.some(({ reason }) => reasons.includes(reason));
  if (awaitsMaintenance(situation)) return hurryMaintenance(situation, waitsFor(SCHEDULE));
  const drill = openDrill(record);
  // A request for a reboot would not hurry a drill, but add a reboot after it.
  if (drill) {
    const again: Words = ['rekindle', 'fence', 'drill', name];
    return waitsFor(SCHEDULE)
      ? [['act', 'Drill it without waiting for a window', [...again, '--template', drill.fenceTemplate.name, '--now']]]
      : [['act', 'A drill cannot be forced. To withdraw it', [...again, '--cancel']]];
  }
  const request = openRequest(record);
  const now = waitsFor(SCHEDULE) || request?.ignoreSchedule === true;
  const force = waitsFor(FORCIBLE) || request?.force === true;
  // Any request passes the canaries by, whatever its flags.
  const skipped = [...(now ? ['a window'] : []), ...(hasCanaries(situation) ? ['its canaries'] : [])];
  const effects = [
    ...(skipped.length > 0 ? [`without waiting for ${skipped.join(' or ')}`] : []),
    ...(force ? ['despite blockers. Once the drain has timed out, this overrides PodDisruptionBudgets too'] : []),
  ];
  const flags = [...(now ? ['--now'] : []), ...(force ? ['--force'] : [])];
  return [['act', `Reboot it ${effects.join(', and ')}`.trim(), ['rekindle', 'reboot', name, ...flags]]];
};

/** For a drain that is held up. A maintenance or a drill cannot be forced. */
const overrideDrain: Advice = (situation) => {
  const { name, record } = situation;
  if (!openRequest(record)?.force || awaitsMaintenance(situation) || openDrill(record)) return override(situation);
  const purpose = 'Its reboot is already forced, and follows when the drain times out. To withdraw that request';
  return [['act', purpose, ['rekindle', 'reboot', name, '--cancel']]];
};

const stuckPods: Advice = (situation) => [
  ['look', 'See the pods that are still on it', podsOn(situation.name)],
  ...overrideDrain(situation),
];

const otherNodes: Advice = () => [['look', 'See which nodes are down or being worked on', ['rekindle', 'status']]];

const slotHolders: Advice = (situation) => {
  const { name, holders, policy } = situation;
  // No policy names the holder of the slot that such nodes share.
  if (!policy && holders.length === 0) return otherNodes(situation);
  const others = holders.filter((holder) => holder.name !== name);
  const stuck = others.find(
    ({ phase, downSince }) => phase === 'Failed' || (downSince && ['Idle', 'Pending'].includes(phase)),
  );
  if (stuck)
    return [['act', `If ${stuck.name} will not be back soon, stop counting it`, ['rekindle', 'unlock', stuck.name]]];
  const [first] = others;
  return [
    ['look', 'Its turn will come. See when', ['rekindle', 'forecast']],
    ...(first ? [['look', `See how ${first.name} is getting on`, ['rekindle', 'explain', first.name]] as const] : []),
  ];
};

const agentsDaemonSet: Suggestion = [
  'look',
  "See that the agents' DaemonSet selects it and tolerates its taints",
  ['kubectl', 'describe', 'daemonsets', '-A', '-l', 'app.kubernetes.io/name=rekindle'],
];

const agent: Advice = ({ name, summary }) => [
  ...(summary.missingAgent && summary.missingAgent.reason !== 'PodNotReady' ? [agentsDaemonSet] : []),
  ['look', "Find its agent's pod, and read that pod's log", [...podsOn(name), '-l', 'app.kubernetes.io/name=rekindle']],
];

const describeNode: Advice = ({ name }) => [
  ['look', 'See what Kubernetes knows of it', ['kubectl', 'describe', 'node', name]],
];

const gates: Advice = ({ name, node }) =>
  Object.entries(node.metadata.annotations ?? {}).flatMap(([key, value]): Suggestion[] => {
    const { is } = gateAnswer(value);
    if (!key.startsWith(GATE_PREFIX) || is === 'done') return [];
    const set = (answer: string): Words => ['kubectl', 'annotate', '--overwrite', 'node', name, `${key}=${answer}`];
    const done: Suggestion = ['act', 'If the work behind this gate is done, say so', set('done')];
    return is === 'failed' ? [['act', 'When the cause is mended, ask the gate again', set('waiting')], done] : [done];
  });

const failed: Advice = (situation) => {
  const { name, record, node } = situation;
  const again: Suggestion = ['act', 'When the cause is mended, try again', ['rekindle', 'reboot', name]];
  if (record.status?.failure?.reason === OLD_KERNEL)
    return [['act', 'To leave it on its old kernel', ['rekindle', 'unlock', name]], again];
  if (!record.status?.work) return [again];
  const purpose = `It keeps its slot until it ${isReady(node) ? 'recovers' : 'is back'}. To give the work up and let the others go on`;
  return [...describeNode(situation), ...gates(situation), ['act', purpose, ['rekindle', 'unlock', name]]];
};

const endHold: Advice = ({ name }) => [['act', 'End the hold', ['rekindle', 'release', name]]];

const resume: Advice = (situation) => [['act', 'Let its policy go on', ['rekindle', 'resume', policyName(situation)]]];

const paused: Advice = (situation) => {
  if (!situation.policy?.spec?.paused) return resume(situation);
  const patch = ['patch', 'rebootpolicy', policyName(situation), '--type=merge', '-p', '{"spec":{"paused":false}}'];
  return [['act', "Set spec.paused to false, in the policy's manifest if it has one", ['kubectl', ...patch]]];
};

const watch: Advice = ({ record }) => {
  const drill = record.status?.work?.drill;
  if (drill?.verdict?.failure === undefined)
    return [['look', 'Nothing is needed. Follow it', ['rekindle', 'status', '--watch']]];
  const check: Words = ['rekindle', 'fence', 'check', drill.fenceTemplate.name];
  return [['act', 'The drill has failed. Mend what its message names, then check the devices', check]];
};

const controllerLog: Advice = () => [
  [
    'look',
    "Read the controller's flags and log",
    ['kubectl', 'logs', '-n', DEFAULT_NAMESPACE, '-l', 'app.kubernetes.io/component=controller'],
  ],
];

const ADVICE: Readonly<Partial<Record<WaitReason, Advice>>> = {
  NoPolicy: () => [
    ['act', 'Apply a RebootPolicy that selects it, or edit one so that it does', ['kubectl', 'edit', 'rebootpolicies']],
  ],
  PolicyInvalid: (situation) => [
    ['act', 'Mend its policy', ['kubectl', 'edit', 'rebootpolicy', policyName(situation)]],
  ],
  Paused: paused,
  Halted: resume,
  Held: endHold,
  Ignored: ({ name }) => [['act', 'Stop ignoring it', ['kubectl', 'label', 'node', name, `${IGNORE_LABEL}-`]]],
  Stage: behindCanaries,
  StageBlocked: behindCanaries,
  Soak: behindCanaries,
  Window: override,
  Freeze: override,
  BackOff: ({ name, record }) =>
    record.status?.backOff?.reason.startsWith('Gate')
      ? [
          [
            'look',
            'It is tried again by itself. Read the log of whatever answers the gate. To follow the node',
            ['rekindle', 'status', '--watch'],
          ],
        ]
      : [['look', 'It is tried again by itself. See the pods on it', podsOn(name)]],
  Failed: failed,
  CheckFailed: agent,
  Agent: agent,
  HostBusy: () => [['look', 'It goes on when the holder has finished. Follow it', ['rekindle', 'status', '--watch']]],
  NodeNotReady: describeNode,
  NodeLeaving: describeNode,
  NodeLease: ({ name }) => [
    [
      'look',
      'See who holds its Lease, and until when',
      ['kubectl', 'describe', 'lease', '-n', NODE_LEASE.namespace, `${NODE_LEASE.prefix}${name}`],
    ],
  ],
  Remediation: () => [['look', 'See the remediations', ['kubectl', 'get', 'far', '-A']]],
  KuredLock: () => [
    [
      'act',
      "If kured is not at work, remove its lock (the DaemonSet's name may differ)",
      ['kubectl', 'annotate', '-n', 'kube-system', 'daemonset', 'kured', `${KuredAnnotation.Lock}-`],
    ],
  ],
  BlockingPod: override,
  Prometheus: override,
  Budget: slotHolders,
  Topology: otherNodes,
  MaxNotReady: otherNodes,
  ControlPlane: otherNodes,
  Cluster: controllerLog,
  DryRun: controllerLog,
  NoDrain: controllerLog,
  Gate: gates,
  Delay: watch,
  PodsToFinish: ({ name }) => [['look', 'It goes on when those pods end. See them', podsOn(name)]],
  Eviction: stuckPods,
  DisruptionBudget: (situation) => [
    [
      'look',
      'See which budget allows no disruption. It needs more Ready pods on other nodes',
      ['kubectl', 'get', 'pdb', '-A'],
    ],
    ...overrideDrain(situation),
  ],
  Migration: () => [['look', 'See how the migrations are getting on', ['kubectl', 'get', 'vmim', '-A']]],
  NotMigratable: () => [['look', 'See which VMs cannot migrate', ['kubectl', 'get', 'vmi', '-A', '-o', 'wide']]],
  Surge: () => [['look', 'See the Deployments', ['kubectl', 'get', 'deployments', '-A']]],
  Volumes: watch,
  Boot: watch,
  Verify: ({ name }) => [['look', 'See its pods', podsOn(name)]],
};

function aboutFence({ name, node, summary }: Situation, { remediation, state, downAgain }: FenceSummary): Suggestion[] {
  const { namespace = '', name: object } = refOf(remediation);
  const remove: Words = ['kubectl', 'delete', 'far', '-n', namespace, object];
  if (isReady(node) && (state === 'Succeeded' || state === 'Failed'))
    return [['act', 'It is Ready again. Remove the fence and its taints', remove]];
  const look: Suggestion = ['look', 'See the fence', ['kubectl', 'describe', 'far', '-n', namespace, object]];
  const confirm = confirmOff(name);
  if (!downAgain) return isReady(node) || state === 'Succeeded' ? [look] : [look, confirm];
  if (!isLeftUnfenced(summary.fences)) return [['act', 'When it is back, remove the earlier fence too', remove]];
  return [
    look,
    [
      'act',
      'A remediation fences only once. Delete this one, then create another or let your health checker do so',
      remove,
    ],
    confirm,
  ];
}

const aboutHealth: Advice = (situation) => {
  const { name, record, summary } = situation;
  const { reason = '', policy = '' } = summary.health ?? {};
  if (awaitsRelease(record.status?.health))
    return [['act', 'Once the cause is mended, let it be repaired again', ['rekindle', 'release', name]]];
  if (reason === 'Paused') return [['act', 'Resume its HealthPolicy', ['rekindle', 'resume', '--health', policy]]];
  if (['Storm', 'NotCovered', 'PolicyInvalid', 'DryRun'].includes(reason)) {
    const look: Suggestion = ['look', 'Look at its HealthPolicy', ['kubectl', 'describe', 'healthpolicy', policy]];
    return reason === 'Storm' && !isReady(situation.node) ? [look, confirmOff(name)] : [look];
  }
  return summary.health ? describeNode(situation) : [];
};

const powerOn: Advice = ({ name, summary }) =>
  summary.state === 'Off' && summary.fences?.every(({ state }) => state === 'Succeeded')
    ? [['act', 'When it may run again, switch it on', ['rekindle', 'fence', 'power-on', name]]]
    : [];

function whenNothingWaits(situation: Situation): readonly Suggestion[] {
  const { summary, node, name, holders } = situation;
  if (!isReady(node)) {
    const counts = holders.some((holder) => holder.name === name);
    return [
      ...describeNode(situation),
      // Once its remediation is deleted, nothing records that a machine was left off on purpose.
      ['act', 'If a fence has left its machine off, switch it on', ['rekindle', 'fence', 'power-on', name]],
      ...(counts ? [['act', 'If it will not be back soon, free its slot', ['rekindle', 'unlock', name]] as const] : []),
    ];
  }
  if (summary.phase !== 'Idle') return watch(situation);
  if (summary.held) return endHold(situation);
  if (situation.record.status?.deadline?.oldKernel !== undefined)
    return [['act', 'It still runs its old kernel. To try the new one again', ['rekindle', 'reboot', name]]];
  return agentState(situation) !== undefined
    ? agent(situation)
    : [['act', 'Nothing is due. To reboot it anyway', ['rekindle', 'reboot', name]]];
}

/** Never empty. */
export function remedies(situation: Situation): Remedy[] {
  const { summary } = situation;
  const reasons = [...(summary.failure ? ['Failed'] : []), ...summary.waitingFor.map(({ reason }) => reason)];
  const suggestions = [
    // A newer controller may give reasons that this program does not know.
    ...reasons.flatMap((reason) =>
      Object.hasOwn(ADVICE, reason) ? (ADVICE[reason as WaitReason]?.(situation) ?? []) : [],
    ),
    ...(summary.missingAgent && !awaitsMaintenance(situation) ? agent(situation) : []),
    // A HealthPolicy removes its own remediation.
    ...(summary.fences ?? []).flatMap((fence) =>
      fence.calledOff || (summary.health && fence.state === 'Succeeded') ? [] : aboutFence(situation, fence),
    ),
    ...failedCanary(situation),
    ...aboutHealth(situation),
    ...powerOn(situation),
    ...(isInMaintenance(situation.record.status?.work) ? aboutMaintenance(situation) : []),
  ];
  const all = suggestions.length > 0 ? suggestions : whenNothingWaits(situation);
  const ordered = [...all.filter(([kind]) => kind === 'look'), ...all.filter(([kind]) => kind === 'act')];
  return ordered
    .filter(([, , words], index) => ordered.findIndex(([, , other]) => sameJson(other, words)) === index)
    .map(([, purpose, words]) => ({ purpose, words }));
}
