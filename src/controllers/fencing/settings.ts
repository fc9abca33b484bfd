import type { Brakes } from '../../decisions/fencing/admission.js';
import type { FenceAgents } from '../../fence/agents.js';
import { HOUR } from '../../utils/duration.js';

export interface FencingSettings {
  readonly agents: FenceAgents;
  /** From `--allow-fence-option`. */
  readonly allowedOptions: readonly string[];
  readonly brakes: Brakes;
  /** 0: devices are only checked on request, and for a template's `statusValidationSample`. */
  readonly deviceCheckIntervalMs: number;
}

export const DEFAULT_SETTINGS: Omit<FencingSettings, 'agents'> = {
  allowedOptions: [],
  brakes: { maxConcurrent: 0, maxPerNode: 0, perNodePeriodMs: HOUR },
  deviceCheckIntervalMs: HOUR,
};
