import type { Controller, Environment } from '../context.js';
import { registerGauges } from '../metrics/gauges.js';
import { GAUGES, type MetricsView } from './metrics.js';
import type { DeviceCheckSettings } from './services.js';
import { TemplateController } from './templates.js';

/** Checks the devices of the templates. */
export function deviceCheckController(environment: Environment, settings: DeviceCheckSettings): Controller {
  let view: MetricsView | undefined;
  registerGauges(environment.registry, GAUGES, () => view);
  return {
    async run(leading) {
      const { term, api, events, nodes } = leading;
      const templates = new TemplateController({ ...environment, term, api, events, nodes, settings }, leading);
      view = { templates: () => templates.templates.values(), node: (name) => nodes.get(name) };
      await templates.run().finally(() => (view = undefined));
    },
  };
}
