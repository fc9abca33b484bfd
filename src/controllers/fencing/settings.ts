import type { Brakes } from '../../decisions/fencing/admission.js';
import type { FenceAgents } from '../../fence/agents/runner.js';
import type { DeviceSettings } from '../device-resolver.js';

export interface FencingSettings extends DeviceSettings {
  readonly agents: FenceAgents;
  readonly brakes: Brakes;
}
