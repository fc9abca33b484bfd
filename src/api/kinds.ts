import { disruptionRecordKind } from './disruption-record-kind.js';
import { healthPolicyKind } from './health-policy-kind.js';
import type { KindDefinition } from './kind.js';
import { maintenanceRequestKind } from './maintenance-request-kind.js';
import { nodeRebootKind } from './node-reboot-kind.js';
import { rebootPolicyKind } from './reboot-policy-kind.js';
import { remediationKind, remediationTemplateKind } from './remediation-kinds.js';

/** Every kind that we define. */
export const kinds: readonly KindDefinition[] = [
  rebootPolicyKind,
  healthPolicyKind,
  maintenanceRequestKind,
  nodeRebootKind,
  disruptionRecordKind,
  remediationKind,
  remediationTemplateKind,
];
