import type { Environment, Leading } from '../context.js';
import type { DeviceSettings } from '../device-resolver.js';

export interface DeviceCheckSettings extends DeviceSettings {
  /** 0: devices are only checked on request, and for a template's `statusValidationSample`. */
  readonly deviceCheckIntervalMs: number;
}

export interface Services extends Environment, Pick<Leading, 'term' | 'api' | 'events' | 'nodes'> {
  readonly settings: DeviceCheckSettings;
}
