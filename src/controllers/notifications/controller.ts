import type { Send } from '../../notify/attempt.js';
import type { Controller, Environment } from '../context.js';
import { AUDIENCES } from './audiences.js';
import { Dispatcher } from './dispatcher.js';
import { NotificationMetrics } from './metrics.js';
import { followNews } from './news.js';
import { checkReceivers } from './receiver-check.js';

/** Tells the policies' receivers what the other controllers have stored. They neither know of it nor wait for it. */
export function notificationController(environment: Environment, send: Send): Controller {
  const metrics = new NotificationMetrics(environment.registry);
  return {
    async run(leading) {
      const checking = Promise.all(
        AUDIENCES.map((audience) => checkReceivers(leading, environment, metrics, audience)),
      );
      const dispatcher = new Dispatcher(leading, { ...environment, send, metrics });
      if (!environment.dryRun) followNews(leading, (notice) => dispatcher.tell(notice));
      await checking;
      await dispatcher.idle();
      metrics.endTerm();
    },
  };
}
