import type { AdmissionBinding } from '../../api/admission.js';
import type { Node } from '../../api/builtin.js';
import type { HealthPolicy } from '../../api/health-policy.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { DisruptionBudget } from '../../api/workloads.js';
import type { ClusterVersion } from '../../decisions/cluster-version.js';
import type { KubeObject } from '../../utils/kube-object.js';
import type { LeaderLease } from '../controller-health.js';
import { compareNames } from '../wording.js';

/** All that the checks may ask for. No Secret is among it. */
export interface Sources {
  readonly nodes: readonly Node[];
  readonly records: readonly NodeReboot[];
  readonly policies: readonly RebootPolicy[];
  readonly healthPolicies: readonly HealthPolicy[];
  readonly maintenanceRequests: readonly MaintenanceRequest[];
  readonly remediations: readonly Remediation[];
  readonly templates: readonly RemediationTemplate[];
  readonly disruptionBudgets: readonly DisruptionBudget[];
  readonly leaders: readonly LeaderLease[];
  readonly version: ClusterVersion;
  /** Of these three, only our own. */
  readonly admissionPolicies: readonly KubeObject[];
  readonly admissionBindings: readonly AdmissionBinding[];
  readonly webhooks: readonly KubeObject[];
}

/** The most serious first. `Unchecked` is no pass: a fault may hide behind it. */
export const SEVERITIES = ['Fault', 'Unchecked', 'Warning'] as const;

/** What `-o json` prints, so its fields are public. A check gives one for each reason, however many objects share it. */
export interface Finding {
  readonly severity: (typeof SEVERITIES)[number];
  /** One word, for programs. */
  readonly reason: string;
  readonly message: string;
  readonly advice: string;
  /** Every object that it is about. */
  readonly names: readonly string[];
}

export interface Check<Needed extends keyof Sources = keyof Sources> {
  readonly subject: string;
  /** If one of these cannot be read, the check is not made, and that is reported. */
  readonly needs: readonly Needed[];
  /** Undefined if the cluster does not use what the check is about. */
  find(sources: Pick<Sources, Needed>, now: number): readonly Finding[] | undefined;
}

/** Lets a check see only what it has said that it needs. */
export function defineCheck<Needed extends keyof Sources>(check: Check<Needed>): Check {
  return check;
}

const NAMES_LENGTH = 40;

/** The first of the sorted names, as many as fit on half a line. */
function few(names: readonly string[]): string {
  const fitting = [3, 2].find((count) => names.slice(0, count).join(', ').length <= NAMES_LENGTH) ?? 1;
  const hidden = names.length - fitting;
  return `${names.slice(0, fitting).join(', ')}${hidden > 0 ? ` and ${hidden} more` : ''}`;
}

/** A finding whose message ends with some of the names. With no names there is none. */
export function about(names: Iterable<string>, finding: Omit<Finding, 'names'>): Finding[] {
  const sorted = [...new Set(names)].sort(compareNames);
  return sorted.length > 0 ? [{ ...finding, message: `${finding.message}: ${few(sorted)}.`, names: sorted }] : [];
}

export function namesOf(facts: readonly { readonly node: Node }[]): string[] {
  return facts.map(({ node }) => node.metadata.name);
}
