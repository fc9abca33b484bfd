import { controllerWarning, stoppedByCleanup } from '../controller-health.js';
import { about, defineCheck, type Finding } from './check.js';

const advice = "Look at the controller's pods and their log.";

export const controllerCheck = defineCheck({
  subject: 'controller',
  needs: ['leaders', 'nodes', 'records'],
  find({ leaders, nodes, records }, now): Finding[] {
    if (controllerWarning(leaders, now) !== undefined) {
      const message = 'No controller leads, so nothing is rebooted or fenced.';
      return [{ severity: 'Fault', reason: 'NoLeader', message, advice, ...stoppedByCleanup(leaders), names: [] }];
    }
    const known = new Set(records.flatMap(({ metadata, status }) => (status?.phase ? metadata.name : [])));
    const unknown = nodes.map(({ metadata }) => metadata.name).filter((name) => !known.has(name));
    if (unknown.length > 0)
      return about(unknown, {
        severity: 'Fault',
        reason: 'NodesUnseen',
        message: 'Not seen by the controller',
        advice,
      });
    if (leaders.length > 0) return [];
    const message = 'There is no leader Lease to show that a controller is at work.';
    return [{ severity: 'Warning', reason: 'NoLeaderLease', message, advice, names: [] }];
  },
});
