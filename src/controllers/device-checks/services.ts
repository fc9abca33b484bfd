import type { NodeReboot } from '../../api/node-reboot.js';
import type { Remediation, RemediationTemplate } from '../../api/remediation.js';
import type { DeviceCheck } from '../../api/remediation-status.js';
import type { Cache } from '../../kube/cache.js';
import type { KubeObject } from '../../utils/kube-object.js';
import type { Environment, Leading } from '../context.js';
import type { DeviceSettings } from '../device-resolver.js';

export interface DeviceCheckSettings extends DeviceSettings {
  /** 0: devices are only checked on request, and for a template's `statusValidationSample`. */
  readonly deviceCheckIntervalMs: number;
}

/** What the device checks use during one term. */
export interface Services extends Environment, Pick<Leading, 'term' | 'api' | 'events' | 'nodes'> {
  readonly settings: DeviceCheckSettings;
  readonly templates: Cache<RemediationTemplate>;
  readonly remediations: Cache<Remediation>;
  readonly nodeReboots: Cache<NodeReboot>;
  readonly secrets: Cache<KubeObject>;
  /** By UID. A CRD from before rekindle drops `status.deviceCheck`, and rounds would then follow without a pause. */
  readonly lastChecks: Map<string, DeviceCheck>;
}
