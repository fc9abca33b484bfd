import type { KindDefinition } from './kind.js';
import { nodeRebootKind } from './node-reboot.js';
import { rebootPolicyKind } from './reboot-policy.js';
import { remediationKind, remediationTemplateKind } from './remediation.js';

/** Every kind that we define. */
export const kinds: readonly KindDefinition[] = [
  rebootPolicyKind,
  nodeRebootKind,
  remediationKind,
  remediationTemplateKind,
];
