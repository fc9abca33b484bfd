import { disruptionRecordSchema } from './disruption-record.js';
import type { KindDefinition } from './kind.js';
import { disruptionRecords } from './record-vocabulary.js';

export const disruptionRecordKind: KindDefinition = {
  resource: disruptionRecords,
  description:
    'What happened in one reboot, lesser action, fence, maintenance or unordered boot. The controller writes it once.',
  shortNames: ['drec'],
  schema: disruptionRecordSchema,
  columns: [
    { name: 'Node', type: 'string', jsonPath: '.spec.nodeName' },
    { name: 'Type', type: 'string', jsonPath: '.spec.type' },
    { name: 'Trigger', type: 'string', jsonPath: '.spec.trigger' },
    { name: 'Outcome', type: 'string', jsonPath: '.spec.outcome' },
    { name: 'Finished', type: 'date', jsonPath: '.spec.finishedAt' },
    { name: 'Kernel', type: 'string', jsonPath: '.spec.kernelAfter', priority: 1 },
    { name: 'Asked-By', type: 'string', jsonPath: '.spec.askedBy[0].name', priority: 1 },
    { name: 'Verified', type: 'boolean', jsonPath: '.spec.askedBy[0].verified', priority: 1 },
    { name: 'Cause', type: 'string', jsonPath: '.spec.cause', priority: 1 },
  ],
};
