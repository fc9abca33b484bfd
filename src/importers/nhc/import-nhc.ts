import { z } from 'zod';
import { describeFaults } from '../../api/fault.js';
import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import { goDuration as duration, intOrString } from '../../api/fields.js';
import type { HealthPolicy } from '../../api/health-policy.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import { labelSelector } from '../../api/label-selector.js';
import { plainWords } from '../../decisions/validation/schema-check.js';
import { compileHealthPolicy, msOf } from '../../decisions/health/policy.js';
import { formatDuration, SECOND } from '../../utils/duration.js';
import { type ObjectRef, type Resource } from '../../utils/kube-object.js';
import { fieldsOf } from '../../utils/merge-patch.js';
import { Findings } from '../findings.js';

export const nodeHealthChecks: Resource = {
  apiVersion: 'remediation.medik8s.io/v1alpha1',
  kind: 'NodeHealthCheck',
  plural: 'nodehealthchecks',
  namespaced: false,
};

/** NodeHealthCheck counts from Ready=Unknown, which Kubernetes sets this long after the last renewal. */
const GRACE_MS = 50 * SECOND;

const templateRef = z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() });
const share = intOrString(z.int().min(0), z.string().regex(/^((100|\d{1,2})%|\d+)$/));
const condition = z.object({ type: z.string(), status: z.enum(['True', 'False', 'Unknown']), duration });

const checkSpec = z.object({
  selector: labelSelector.strict(),
  unhealthyConditions: z
    .array(condition)
    .default(() => (['False', 'Unknown'] as const).map((status) => ({ type: 'Ready', status, duration: '300s' }))),
  minHealthy: share.optional(),
  maxUnhealthy: share.optional(),
  stormCooldownDuration: duration.optional(),
  remediationTemplate: templateRef.optional(),
  escalatingRemediations: z.array(z.object({ remediationTemplate: templateRef, order: z.int() })).optional(),
  pauseRequests: z.array(z.string()).optional(),
  healthyDelay: z.string().optional(),
});
const checkSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: checkSpec,
  status: z.object({ observedNodes: z.int().optional() }).nullish(),
});

type Check = z.output<typeof checkSchema>;
type Spec = NonNullable<HealthPolicy['spec']>;
type Tell = (field: string, message: string) => void;

interface PolicyManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: Spec;
}

function triggers({ spec }: Check, warn: Tell): Pick<Spec, 'silence' | 'conditions'> {
  const isSilence = ({ type, status }: z.output<typeof condition>): boolean => type === 'Ready' && status === 'Unknown';
  const silent = spec.unhealthyConditions.find(isSilence);
  const after = silent && formatDuration(msOf(silent.duration) + GRACE_MS);
  if (after)
    warn(
      'unhealthyConditions',
      `Ready=Unknown becomes ${after} of silence, which is the same wait. You can lower spec.silence.after to 15s`,
    );
  const conditions = spec.unhealthyConditions
    .filter((each) => !isSilence(each))
    .map(({ type, status, duration: wait }) => {
      const repairs = [{ type: 'Fence' as const, timeout: '10m' }];
      return { type, status, for: wait, staleAfter: '0s', ignoreSchedule: true, repairs };
    });
  if (conditions.length > 0) {
    warn(
      'unhealthyConditions',
      'an ill node is now drained before its fence, within a budget, and quarantined if it stays ill',
    );
  }
  return { silence: after ? { after } : undefined, conditions: conditions.length > 0 ? conditions : undefined };
}

function allowedUnhealthy(
  { spec: { minHealthy, maxUnhealthy }, status }: Check,
  warn: Tell,
): number | string | undefined {
  const given = String(maxUnhealthy ?? minHealthy ?? '');
  const [amount, isShare] = [parseInt(given, 10), given.endsWith('%')];
  if (maxUnhealthy !== undefined) return isShare && amount > 0 ? given : amount;
  if (isShare) {
    warn('minHealthy', 'becomes maxUnhealthy. Both round up, so one node more may be repaired at once');
    return amount < 100 ? `${100 - amount}%` : 0;
  }
  const nodes = minHealthy === undefined ? undefined : status?.observedNodes;
  if (nodes === undefined)
    warn('minHealthy', 'does not tell how many nodes may be unhealthy, so maxUnhealthy is 20%. Check that');
  else warn('minHealthy', `becomes maxUnhealthy for the ${nodes} nodes that there are now`);
  return nodes === undefined ? undefined : Math.max(0, nodes - amount);
}

function brakes(check: Check, warn: Tell): Pick<Spec, 'maxUnhealthy' | 'coolDown' | 'paused'> {
  const { stormCooldownDuration, pauseRequests = [], healthyDelay } = check.spec;
  const limit = allowedUnhealthy(check, warn);
  if (limit === 0) warn('maxUnhealthy', 'no node may be unhealthy, so nothing is ever repaired. The policy is paused');
  if (pauseRequests.length > 0) warn('pauseRequests', 'the policy is paused. Their texts are not kept');
  if (stormCooldownDuration === undefined)
    warn('stormCooldownDuration', 'is not set, but repairs now wait 5m after a storm');
  if (healthyDelay !== undefined)
    warn('healthyDelay', 'has no counterpart. A fenced node is back once it has booted and is Ready');
  const paused = limit === 0 || pauseRequests.length > 0 || undefined;
  return { maxUnhealthy: limit === 0 ? undefined : limit, coolDown: stormCooldownDuration, paused };
}

function fenceTemplates({ spec }: Check, warn: Tell): ObjectRef[] {
  const field = spec.escalatingRemediations ? 'escalatingRemediations' : 'remediationTemplate';
  const rungs = spec.escalatingRemediations?.toSorted((a, b) => a.order - b.order) ?? [];
  const all = [spec.remediationTemplate ?? [], rungs.map((rung) => rung.remediationTemplate)].flat();
  const ours = all.filter(({ kind }) => kind === remediationTemplates.kind);
  for (const { kind, name } of all)
    if (kind !== remediationTemplates.kind) warn(field, `${kind} ${name} is left out: rekindle only fences`);
  if (rungs.length > 0) warn(field, "the time-outs are left out. A fence ends by its template's own limits");
  if (ours.length > 1)
    warn(field, 'only the first template that covers a node is used. Make the others its `fallbacks`');
  return ours.map(({ namespace, name }) => ({ namespace, name }));
}

function translate(document: unknown, findings: Findings, template: ObjectRef | undefined): PolicyManifest[] {
  const { metadata, spec: given } = fieldsOf(document);
  const { name = nodeHealthChecks.kind } = fieldsOf(metadata) as { name?: string };
  const { data: check, error } = checkSchema.safeParse(document, { error: plainWords });
  for (const { path, message } of error?.issues ?? []) findings.fail(`${name}: ${z.core.toDotPath(path)}`, message);
  if (!check) return [];
  const warn: Tell = (field, message) => findings.warn(`${name}: spec.${field}`, message);
  for (const field of Object.keys(fieldsOf(given)))
    if (!Object.hasOwn(checkSpec.shape, field)) warn(field, 'is not known, and is left out');
  const templates = [...fenceTemplates(check, warn), ...(template ? [template] : [])];
  const spec = {
    nodeSelector: check.spec.selector,
    fenceTemplates: templates,
    ...triggers(check, warn),
    ...brakes(check, warn),
  };
  const { faults } = compileHealthPolicy({ metadata: { name }, spec });
  if (templates.length === 0) findings.fail(name, `names no ${remediationTemplates.kind}. Give one with --template`);
  else if (faults.length > 0) findings.fail(name, `its HealthPolicy would not be valid: ${describeFaults(faults, 3)}`);
  return [{ apiVersion: healthPolicies.apiVersion, kind: healthPolicies.kind, metadata: { name }, spec }];
}

/** One HealthPolicy for each NodeHealthCheck among the documents. `template` comes after those that they name. */
export function importNhc(
  documents: readonly unknown[],
  template?: ObjectRef,
): { policies: PolicyManifest[]; findings: Findings } {
  const findings = new Findings();
  const checks = documents.filter((document) => fieldsOf(document).kind === nodeHealthChecks.kind);
  if (checks.length === 0)
    findings.fail('input', 'found no NodeHealthCheck. Give its manifest, or no file to read the cluster');
  return { policies: checks.flatMap((check) => translate(check, findings, template)), findings };
}
