import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import type { RemediationSpec, RemediationTemplate } from '../../api/remediation.js';
import type { DeviceCheck } from '../../api/remediation-status.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { hasResult, needsRetry } from './reports.js';
import { isValidated, validationSample } from './validation.js';

export interface Facts {
  readonly template: RemediationTemplate;
  readonly spec: RemediationSpec;
  readonly last: DeviceCheck | undefined;
  /** Those that the template may cover, sorted. */
  readonly nodeNames: readonly string[];
  /** Those that its selector leaves out. */
  readonly otherNodeNames?: readonly string[];
  readonly nodesDigest: string;
  /** Of the versions of the template's Secrets. Undefined while they cannot be listed. */
  readonly secretsDigest: string | undefined;
  /** 0: only on request. */
  readonly intervalMs: number;
}

/** One pass over the devices of a template. */
export interface Round {
  /** `sample`: only the nodes of `statusValidationSample`. `changes`: only those whose last report will not do. */
  readonly scope: 'all' | 'sample' | 'changes';
  readonly nodesToAsk: readonly string[];
  /** Those, and all others with which they must not share an address. */
  readonly nodesToResolve: readonly string[];
  /** The sample, if it has no verdict yet. */
  readonly nodesToValidate: readonly string[];
}

type Decision = { readonly kind: 'check'; readonly round: Round } | { readonly kind: 'wait'; readonly until?: number };

/** By this share of the interval, a round comes early or late. */
export const JITTER = 0.1;

const timeOf = (timestamp: string | undefined): number => parseTimestamp(timestamp) ?? Infinity;

export function requestOf({ metadata }: RemediationTemplate): string | undefined {
  return metadata.annotations?.[FencingAnnotation.checkRequest];
}

/** As stored in `status.deviceCheck.inputs`. Secrets that cannot be listed count as unchanged. */
export function inputsOf({ secretsDigest, nodesDigest, last }: Facts): string {
  return `${secretsDigest ?? last?.inputs.split('.')[0] ?? ''}.${nodesDigest}`;
}

function changedNodes({ last, nodeNames }: Facts): string[] {
  const reports = new Map(Object.entries(last?.nodes ?? {}));
  // The node that left may have been the one with the same address.
  const hasLostNode = nodeNames.filter((name) => reports.has(name)).length < reports.size;
  return nodeNames.filter((name) => {
    const report = reports.get(name);
    return !report || needsRetry(report) || (hasLostNode && hasResult(report, 'Misconfigured'));
  });
}

function check(scope: Round['scope'], facts: Facts): Decision {
  const sample = validationSample(facts.template).nodes;
  const nodesToResolve = [...new Set([...sample, ...facts.nodeNames])];
  const nodesToValidate = isValidated(facts.template) ? [] : sample;
  const nodesToAsk =
    scope === 'all'
      ? nodesToResolve
      : [...new Set([...nodesToValidate, ...(scope === 'changes' ? changedNodes(facts) : [])])];
  return { kind: 'check', round: { scope, nodesToAsk, nodesToResolve, nodesToValidate } };
}

function periodicDecision(facts: Facts, last: DeviceCheck, now: number): Decision {
  const inputs = inputsOf(facts);
  // The interval may have been shortened since.
  const dueAt = Math.min(timeOf(last.nextAt), timeOf(last.finishedAt) + facts.intervalMs * (1 + JITTER));
  if (now >= dueAt || inputs.split('.')[0] !== last.inputs.split('.')[0]) return check('all', facts);
  if (now >= timeOf(last.retryAt) || inputs !== last.inputs) return check('changes', facts);
  if (!isValidated(facts.template)) return check('sample', facts);
  return { kind: 'wait', until: Math.min(dueAt, timeOf(last.retryAt)) };
}

export function next(facts: Facts, now: number): Decision {
  const { template, last, intervalMs } = facts;
  const request = requestOf(template);
  if (request !== undefined && request !== last?.request) return check('all', facts);
  if (intervalMs === 0) return isValidated(template) ? { kind: 'wait' } : check('sample', facts);
  if (!last || last.observedGeneration !== template.metadata.generation) return check('all', facts);
  return periodicDecision(facts, last, now);
}

/** Whether a change of the template makes the round in hand useless, or puts a person behind it. */
export function outdatesRound(before: RemediationTemplate, now: RemediationTemplate | undefined): boolean {
  if (now?.metadata.uid !== before.metadata.uid || now.metadata.generation !== before.metadata.generation) return true;
  // A round that somebody has asked for runs to its end, however often others ask.
  const wasRequested = requestOf(before) !== undefined && requestOf(before) !== before.status?.deviceCheck?.request;
  return !wasRequested && requestOf(now) !== requestOf(before);
}
