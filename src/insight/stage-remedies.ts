import type { Advice } from './suggestion.js';

export const behindCanaries: Advice = ({ summary: { policy = '', soakEndsAt } }) => [
  soakEndsAt === undefined
    ? ['look', 'See how the canaries are getting on', ['rekindle', 'status']]
    : ['look', 'Its turn will come. See when', ['rekindle', 'forecast']],
  ['act', 'Let the nodes of its policy that are due now go on without their canaries', ['rekindle', 'promote', policy]],
];

export const failedCanary: Advice = ({ name, record: { status } }) =>
  status?.soak?.failed !== undefined && status.phase === 'Idle'
    ? [['act', 'The later stages wait for a clean reboot. When the cause is mended', ['rekindle', 'reboot', name]]]
    : [];
