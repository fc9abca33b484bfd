import { z } from 'zod';
import type { Fault } from '../../api/fault.js';
import { healthPolicyKind } from '../../api/health-policy-kind.js';
import type { KindDefinition } from '../../api/kind.js';
import { kinds } from '../../api/kinds.js';
import { maintenanceRequestKind } from '../../api/maintenance-request-kind.js';
import { groupOf } from '../../api/permission.js';
import { rebootPolicyKind } from '../../api/reboot-policy-kind.js';
import { remediationTemplateKind } from '../../api/remediation-kinds.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { fieldsOf, isRecord } from '../../utils/merge-patch.js';
import { nearest } from '../../utils/nearest.js';
import { quoted } from '../../utils/text.js';
import { compileHealthPolicy } from '../health/policy.js';
import { requestFaults } from '../maintenance/faults.js';
import { compilePolicy } from '../reboot/policy.js';
import { labelKeyProblem, labelValueProblem } from '../selector.js';
import { selectorFaults } from '../template-coverage.js';
import { checkSchema } from './schema-check.js';

export interface ObjectCheck {
  /** Unset for what is not one of our kinds. */
  readonly kind?: KindDefinition;
  readonly faults: readonly Fault[];
  /** The object with its defaults, less what its schema refuses. */
  readonly sound?: unknown;
}

const DNS_NAME = /^[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/;
const SET_BY_TOOLS = [
  ...['uid', 'resourceVersion', 'generation', 'selfLink', 'creationTimestamp', 'deletionTimestamp'],
  ...['deletionGracePeriodSeconds', 'finalizers', 'ownerReferences', 'managedFields'],
];

const metadata = z.object({
  name: z.string().max(253).regex(DNS_NAME, 'must be lower-case letters, digits, "-" and "."').optional(),
  generateName: z.string().optional(),
  namespace: z.string().max(63).optional(),
  labels: z.record(z.string(), z.string()).optional(),
  annotations: z.record(z.string(), z.string()).optional(),
  ...Object.fromEntries(SET_BY_TOOLS.map((field) => [field, z.unknown().optional()])),
});

// The API server ignores the status of what is applied.
const envelope = {
  apiVersion: z.unknown().optional(),
  kind: z.unknown(),
  metadata: metadata.prefault({}),
  status: z.unknown().optional(),
};
const schemas = new Map(kinds.map((kind) => [kind, kind.schema.extend(envelope)]));

function metadataFaults({ name, generateName, labels = {} }: z.output<typeof metadata>): Fault[] {
  const ofLabels = Object.entries(labels).flatMap(([key, value]) => {
    const message = labelKeyProblem(key) ?? labelValueProblem(value);
    return message ? { path: `metadata.labels.${key}`, message } : [];
  });
  return name || generateName ? ofLabels : [{ path: 'metadata.name', message: 'is required' }, ...ofLabels];
}

function policyFaults(kind: KindDefinition, { spec }: Readonly<Record<string, unknown>>): readonly Fault[] {
  const object = { metadata: { name: '' }, spec: spec as object };
  if (kind === remediationTemplateKind) return selectorFaults({ spec: spec as RemediationTemplate['spec'] });
  if (kind === maintenanceRequestKind) return requestFaults(spec);
  if (kind === healthPolicyKind) return compileHealthPolicy(object).faults;
  return kind === rebootPolicyKind ? compilePolicy(object).faults : [];
}

/** Somebody else's kind is skipped, so a slip in the kind or the group must not pass for one. */
function identify({ apiVersion, kind: name }: Readonly<Record<string, unknown>>): ObjectCheck {
  if (typeof name !== 'string')
    return { faults: [{ path: 'kind', message: 'is required: this is not a Kubernetes object' }] };
  const group = typeof apiVersion === 'string' ? (apiVersion.split('/')[0] ?? '') : '';
  const kind = kinds.find(({ resource }) => resource.kind === name);
  if (kind) {
    const message = `must be ${kind.resource.apiVersion}`;
    return { kind, faults: apiVersion === kind.resource.apiVersion ? [] : [{ path: 'apiVersion', message }] };
  }
  const known = kinds.filter(({ resource }) => groupOf(resource) === group).map(({ resource }) => resource.kind);
  if (known.length === 0) return { faults: [] };
  return {
    faults: [
      {
        path: 'kind',
        message: `${quoted(name)} is not a kind of ${group}: use ${nearest(name, known) ?? known.join(' or ')}`,
      },
    ],
  };
}

/**
 * What the API server and the webhook would refuse, as far as the object alone tells.
 * `furtherFaults` are those that the caller found in the `sound` object of an earlier check.
 */
export function checkAlone(object: unknown, furtherFaults: readonly Fault[] = []): ObjectCheck {
  const { kind, faults: ofIdentity } = identify(fieldsOf(object));
  const schema = kind && schemas.get(kind);
  if (!kind || !schema) return { faults: ofIdentity };
  const { faults, rest, restate } = checkSchema(schema, object);
  const deeper = isRecord(rest) ? [...metadataFaults(metadata.parse(rest.metadata)), ...policyFaults(kind, rest)] : [];
  return { kind, sound: rest, faults: [...ofIdentity, ...faults, ...restate([...deeper, ...furtherFaults])] };
}
