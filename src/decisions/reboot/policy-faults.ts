import type { Fault } from '../../api/fault.js';
import type { RebootPolicySpec } from '../../api/reboot-policy.js';
import { GATE_PREFIX } from '../../api/reboot-vocabulary.js';
import { prometheusFaults } from '../alerts.js';
import { ruleFaults } from '../plan/plan.js';
import { labelKeyProblem, labelValueProblem } from '../selector.js';

function fault(path: string, problem: string | undefined): Fault[] {
  return problem === undefined ? [] : [{ path: `spec.${path}`, message: problem }];
}

function keyFaults(spec: RebootPolicySpec): Fault[] {
  return (['topologyKey', 'preferNoScheduleTaint'] as const).flatMap((field) =>
    spec[field] ? fault(field, labelKeyProblem(spec[field])) : [],
  );
}

function labelFaults(spec: RebootPolicySpec): Fault[] {
  return (['preRebootNodeLabels', 'postRebootNodeLabels'] as const).flatMap((field) =>
    Object.entries(spec[field] ?? {}).flatMap(([key, value]) =>
      fault(`${field}.${key}`, labelKeyProblem(key) ?? labelValueProblem(value)),
    ),
  );
}

function gateFaults({ gates }: RebootPolicySpec): Fault[] {
  return (['beforeDrain', 'afterBoot'] as const).flatMap((field) =>
    (gates?.[field] ?? []).flatMap((name, index) =>
      fault(`gates.${field}[${index}]`, labelKeyProblem(GATE_PREFIX + name)),
    ),
  );
}

function queryFaults({ blockers, verify }: RebootPolicySpec): Fault[] {
  if (blockers?.prometheus) return prometheusFaults(blockers.prometheus);
  return verify.queries?.length ? fault('verify.queries', 'needs a server: set blockers.prometheus') : [];
}

/** Faults of the fields that are used as they stand. */
export function fieldFaults(spec: RebootPolicySpec): Fault[] {
  return [
    ...keyFaults(spec),
    ...labelFaults(spec),
    ...gateFaults(spec),
    ...queryFaults(spec),
    ...ruleFaults(spec.rules),
  ];
}
