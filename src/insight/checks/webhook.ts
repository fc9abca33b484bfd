import { defineCheck, type Finding } from './check.js';

export const webhookCheck = defineCheck({
  subject: 'webhook',
  needs: ['webhooks'],
  find({ webhooks }): Finding[] {
    if (webhooks.length > 0) return [];
    return [
      {
        ...{ severity: 'Warning', reason: 'NoWebhook', names: [] },
        message: 'There is no webhook, so nothing refuses a faulty policy or template.',
        advice: 'Turn it on, or run "rekindle validate" before you apply.',
      },
    ];
  },
});
