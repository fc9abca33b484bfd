import { z } from 'zod';
import { describeFaults, type Fault } from '../api/fault.js';
import { FencingAnnotation } from '../api/fencing-vocabulary.js';
import { healthPolicyKind } from '../api/health-policy-kind.js';
import type { HealthPolicy } from '../api/health-policy.js';
import type { KindDefinition } from '../api/kind.js';
import { maintenanceRequestKind } from '../api/maintenance-request-kind.js';
import { groupOf } from '../api/permission.js';
import type { RebootPolicy } from '../api/reboot-policy.js';
import { rebootPolicyKind } from '../api/reboot-policy-kind.js';
import type { Remediation, RemediationSpec, RemediationTemplate } from '../api/remediation.js';
import { remediationKind, remediationTemplateKind } from '../api/remediation-kinds.js';
import { WEBHOOK_TIMEOUT_SECONDS } from '../api/webhook.js';
import { type ClusterVersion, parseClusterVersion } from '../decisions/cluster-version.js';
import { compileHealthPolicy } from '../decisions/health/policy.js';
import { requestFaults } from '../decisions/maintenance/faults.js';
import { ruleWarnings } from '../decisions/plan/warnings.js';
import { compilePolicy } from '../decisions/reboot/policy.js';
import { circleFaults } from '../decisions/reboot/stages/links.js';
import { selectorFaults } from '../decisions/template-coverage.js';
import type { MetadataLookup } from '../fence/metadata.js';
import { checkRemediationSpec } from '../fence/spec-check.js';
import type { KubeApi } from '../kube/api.js';
import type { Clock } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import { fieldsOf, sameJson } from '../utils/merge-patch.js';
import type { AdmissionRequest, Verdict } from './admission.js';

interface ValidatorPorts {
  readonly api: Pick<KubeApi, 'version'>;
  readonly clock: Clock;
  readonly metadata: MetadataLookup;
  /** From `--allow-fence-option`. */
  readonly allowedOptions: readonly string[];
}

/** `name` is the object's own, or for a remediation that of its node. */
type Check = (spec: unknown, ports: ValidatorPorts, name?: string) => Verdict | Promise<Verdict>;

// A late reply is ignored with every fault in it, so a slow look-up is given up in time.
const LOOKUP_BUDGET_MS = (WEBHOOK_TIMEOUT_SECONDS - 1) * SECOND;
const ALLOWED: Verdict = { faults: [], warnings: [] };

function refused(faults: readonly Fault[]): Verdict {
  return { faults, warnings: [] };
}

async function checkFencing(
  spec: RemediationSpec | undefined,
  path: string,
  ports: ValidatorPorts,
  nodeName?: string,
): Promise<Verdict> {
  if (!spec) return refused([{ path, message: 'is required' }]);
  const { api, clock, allowedOptions } = ports;
  const deadline = clock.monotonic() + LOOKUP_BUDGET_MS;
  const warnings = new Set<string>();

  // Asked each time, so that an upgrade is noticed at once.
  const readVersion = async (): Promise<ClusterVersion | undefined> => {
    try {
      return parseClusterVersion(await api.version({ timeoutMs: LOOKUP_BUDGET_MS / 2 }));
    } catch (error) {
      warnings.add(`${path}.remediationStrategy was not checked: ${messageOf(error)}`);
      return undefined;
    }
  };
  const metadata: MetadataLookup = (agent) =>
    new Promise((resolve, reject) => {
      const cancel = clock.after(deadline - clock.monotonic(), () => {
        warnings.add(`the names of options were not checked: ${agent} did not list its own in time`);
        reject(new Error('too late'));
      });
      ports.metadata(agent).finally(cancel).then(resolve, reject);
    });

  const clusterVersion = spec.remediationStrategy === 'OutOfServiceTaint' ? await readVersion() : undefined;
  const faults = await checkRemediationSpec(spec, { path, clusterVersion, metadata, allowedOptions, nodeName });
  return { faults, warnings: [...warnings] };
}

function withSchema(
  { schema }: KindDefinition,
  check: (object: object, ports: ValidatorPorts, nodeName?: string) => Promise<Verdict>,
): Check {
  return (spec, ports, nodeName) => {
    const { data, error } = schema.safeParse({ spec });
    if (data) return check(data, ports, nodeName);
    return refused(error.issues.map(({ path, message }) => ({ path: z.core.toDotPath(path), message })));
  };
}

const checkPolicy: Check = (given, _ports, name = '') => {
  const policy = compilePolicy({ metadata: { name }, spec: given as RebootPolicy['spec'] });
  const { spec } = policy;
  const faults = [...policy.faults, ...circleFaults(policy)];
  if (faults.length > 0) return refused(faults);
  return { faults, warnings: ruleWarnings(spec.rules).map((warning) => describeFaults([warning])) };
};

const checkHealthPolicy: Check = (spec) =>
  refused(compileHealthPolicy({ metadata: { name: '' }, spec: spec as HealthPolicy['spec'] }).faults);

const checkRequest = withSchema(maintenanceRequestKind, (object) =>
  Promise.resolve(refused(requestFaults(fieldsOf(object).spec))),
);

const checkRemediation = withSchema(remediationKind, (object, ports, nodeName) =>
  checkFencing((object as Remediation).spec, 'spec', ports, nodeName),
);

const checkTemplate = withSchema(remediationTemplateKind, async (object, ports) => {
  const template = object as RemediationTemplate;
  const { faults, warnings } = await checkFencing(template.spec?.template.spec, 'spec.template.spec', ports);
  return { faults: [...selectorFaults(template), ...faults], warnings };
});

const checks = new Map(
  (
    [
      [rebootPolicyKind, checkPolicy],
      [healthPolicyKind, checkHealthPolicy],
      [maintenanceRequestKind, checkRequest],
      [remediationKind, checkRemediation],
      [remediationTemplateKind, checkTemplate],
    ] as const
  ).map(([{ resource }, check]) => [`${resource.kind}.${groupOf(resource)}`, check]),
);

/** Reads no Secret: anyone who can reach the port could learn from the reply. */
export async function validate({ kind, object, oldObject }: AdmissionRequest, ports: ValidatorPorts): Promise<Verdict> {
  const check = checks.get(`${kind.kind}.${kind.group}`);
  // A stored object with a fault must still be able to lose its finalizer, or be paused by an annotation.
  if (!check || !object || (oldObject && sameJson(object.spec, oldObject.spec))) return ALLOWED;
  const { name, annotations, ownerReferences } = object.metadata ?? {};
  const verdict = await check(object.spec, ports, annotations?.[FencingAnnotation.nodeName] ?? name);
  // Its owner is a program that would try again for ever. Once stored, it fails with its cause where people look.
  if (check === checkRemediation && !oldObject && ownerReferences?.length) {
    return { faults: [], warnings: [...verdict.faults.map((fault) => describeFaults([fault])), ...verdict.warnings] };
  }
  return verdict;
}
