import type { Environment, Leading } from '../context.js';
import type { DeviceSettings } from '../device-resolver.js';
import type { HealthWatch } from './health-watch.js';
import type { HealthMetrics } from './metrics.js';
import type { Templates } from './templates.js';
import type { HealthView } from './view.js';

export interface HealthSettings extends DeviceSettings {
  readonly watch: HealthWatch;
}

/** What the parts of the health controller share for one term. */
export interface Services extends Environment, Pick<Leading, 'term' | 'api' | 'events'> {
  readonly settings: HealthSettings;
  readonly metrics: HealthMetrics;
  readonly view: HealthView;
  readonly templates: Templates;
}
