import type { Node } from '../../api/builtin.js';
import type { Fault } from '../../api/fault.js';
import { type RebootPolicy, type RebootPolicySpec, rebootPolicySpec } from '../../api/reboot-policy.js';
import { HOUR, parseDuration } from '../../utils/duration.js';
import { compareText } from '../../utils/text.js';
import { type Calendar, compileSchedule } from '../calendar/calendar.js';
import { fromLabelSelector, matches, parseSelector, type Selector } from '../selector.js';
import { parseSoundFields } from '../sound-fields.js';
import { fieldFaults } from './policy-faults.js';
import { compileLinks, type Link } from './stages/links.js';

const MIN_MAX_UPTIME_MS = HOUR;

export interface PodSelector {
  readonly text: string;
  readonly selector: Selector;
}

type Durations = Readonly<Record<keyof ReturnType<typeof durationFields>, number>>;

/** A RebootPolicy's spec, ready for use. With faults it starts nothing, and the parts at fault are left out. */
export interface CompiledPolicy {
  readonly name: string;
  readonly uid?: string;
  readonly spec: RebootPolicySpec;
  readonly faults: readonly Fault[];
  readonly calendar?: Calendar;
  readonly nodeSelector?: Selector;
  readonly blockingPods: readonly PodSelector[];
  readonly podsToDrain?: Selector;
  readonly podsToWaitFor: readonly PodSelector[];
  readonly podsToVerify: readonly PodSelector[];
  readonly after: readonly Link[];
  readonly ms: Durations;
}

/** With what does not come from the spec alone. */
export interface Policy extends CompiledPolicy {
  readonly paused: boolean;
  readonly halted: boolean;
  /** Set if some policy's `after` names it, which makes its nodes canaries. */
  readonly longestSoakMs?: number;
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the names of `Durations` come from here
function durationFields({ drain, verify, ...spec }: RebootPolicySpec) {
  return {
    gateTimeout: ['gates.timeout', spec.gates?.timeout ?? '0s'],
    drainDelay: ['drain.delay', drain.delay],
    drainTimeout: ['drain.timeout', drain.timeout],
    skipWaitForDelete: ['drain.skipWaitForDeleteTimeout', drain.skipWaitForDeleteTimeout],
    volumeTimeout: ['drain.volumeTimeout', drain.volumeTimeout],
    waitForPods: ['drain.waitForPods.timeout', drain.waitForPods?.timeout ?? '0s'],
    rebootDelay: ['rebootDelay', spec.rebootDelay],
    rebootTimeout: ['rebootTimeout', spec.rebootTimeout],
    stableFor: ['verify.stableFor', verify.stableFor],
    verifyTimeout: ['verify.timeout', verify.timeout],
    maxUptime: ['maxUptime', spec.maxUptime ?? '0s'],
    deadline: ['deadline', spec.deadline ?? '0s'],
    lockTtl: ['lockTtl', spec.lockTtl],
    lockReleaseDelay: ['lockReleaseDelay', spec.lockReleaseDelay],
  } as const;
}

function compileDurations(spec: RebootPolicySpec, faults: Fault[]): Durations {
  const entries = Object.entries(durationFields(spec)).map(([name, [path, text]]) => {
    const ms = parseDuration(text);
    if (ms === undefined) faults.push({ path: `spec.${path}`, message: 'is longer than a duration can be' });
    return [name, ms ?? 0];
  });
  const ms = Object.fromEntries(entries) as Durations;
  if (ms.verifyTimeout > 0 && ms.stableFor >= ms.verifyTimeout) {
    faults.push({ path: 'spec.verify.stableFor', message: 'must be shorter than verify.timeout, or every node fails' });
  }
  if (ms.maxUptime === 0 || ms.maxUptime >= MIN_MAX_UPTIME_MS) return ms;
  faults.push({
    path: 'spec.maxUptime',
    message: 'must be at least 1h, or nodes reboot without end. Days are d, as in 30d',
  });
  return { ...ms, maxUptime: 0 };
}

function compileSelectors(path: string, texts: readonly string[] | undefined, faults: Fault[]): PodSelector[] {
  return (texts ?? []).flatMap((text, index) => {
    const { selector, problem } = parseSelector(text);
    if (selector && text.trim() !== '') return [{ text, selector }];
    faults.push({ path: `${path}[${index}]`, message: problem ?? 'is empty, and would match every pod' });
    return [];
  });
}

export function compilePolicy(policy: {
  readonly metadata: { readonly name: string; readonly uid?: string };
  readonly spec?: RebootPolicy['spec'];
}): CompiledPolicy {
  const { spec, faults } = parseSoundFields(rebootPolicySpec, policy.spec ?? {});
  const checked = (path: string, parsed: { selector?: Selector; problem?: string }): Selector | undefined => {
    if (parsed.problem !== undefined) faults.push({ path, message: parsed.problem });
    return isSound({ faults }, path) ? parsed.selector : undefined;
  };
  const schedule = compileSchedule(spec.schedule);
  faults.push(...schedule.faults, ...fieldFaults(spec));
  return {
    name: policy.metadata.name,
    uid: policy.metadata.uid,
    spec,
    calendar: schedule.calendar,
    nodeSelector: checked('spec.nodeSelector', fromLabelSelector(spec.nodeSelector)),
    blockingPods: compileSelectors('spec.blockers.podSelectors', spec.blockers?.podSelectors, faults),
    podsToDrain: checked('spec.drain.podSelector', parseSelector(spec.drain.podSelector)),
    podsToWaitFor: compileSelectors('spec.drain.waitForPods.selectors', spec.drain.waitForPods?.selectors, faults),
    podsToVerify: compileSelectors('spec.verify.podSelectors', spec.verify.podSelectors, faults),
    after: compileLinks(spec, faults),
    ms: compileDurations(spec, faults),
    faults,
  };
}

/** For work that has outlived its policy, and for the repairs of nodes that have none. */
export const DEFAULT_POLICY: Policy = { ...compilePolicy({ metadata: { name: '' } }), paused: false, halted: false };

/** Whether nothing at or below this field is at fault. */
export function isSound({ faults }: Pick<CompiledPolicy, 'faults'>, path: string): boolean {
  return !faults.some((fault) => fault.path.startsWith(path));
}

/** `maxUnavailable` as a number, for a policy with this many nodes. */
export function slotCount({ spec }: Pick<CompiledPolicy, 'spec'>, nodes: number): number {
  const limit = spec.maxUnavailable;
  return typeof limit === 'number' ? limit : Math.max(1, Math.floor((nodes * parseInt(limit, 10)) / 100));
}

/** A policy of any kind, as far as it selects nodes. */
type Selecting = Pick<CompiledPolicy, 'name' | 'nodeSelector'> & { readonly spec: { readonly priority: number } };

/**
 * The order in which policies select nodes. One whose selector cannot be read might mean any node, so it takes all that
 * no policy of at least its priority selects, and keeps them waiting.
 */
export function byPrecedence(a: Selecting, b: Selecting): number {
  return (
    b.spec.priority - a.spec.priority ||
    Number(!a.nodeSelector) - Number(!b.nodeSelector) ||
    compareText(a.name, b.name)
  );
}

/** `ranked` is sorted `byPrecedence`. */
export function policyFor<P extends Selecting>(node: Node, ranked: readonly P[]): P | undefined {
  return ranked.find(({ nodeSelector }) => !nodeSelector || matches(nodeSelector, node.metadata.labels));
}
