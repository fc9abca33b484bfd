import type { Reply } from '../utils/http-server.js';
import type { Finding } from './report.js';

/** Two gauges are not worth the memory of a metrics library on every node. A node's name needs no escaping. */
export function agentMetrics(nodeName: string, finding: Finding | undefined): Reply {
  const gauge = (name: string, help: string, value: boolean | undefined): string =>
    `# HELP ${name} ${help}\n# TYPE ${name} gauge\n` +
    (value === undefined ? '' : `${name}{node="${nodeName}"} ${Number(value)}\n`);
  const broken = finding && finding.error !== undefined;
  const due = broken === false ? finding?.need !== undefined : undefined;
  return {
    contentType: 'text/plain; version=0.0.4; charset=utf-8',
    body:
      gauge('kured_reboot_required', 'Whether a reboot or a lesser action is due. Absent while the check fails.', due) +
      gauge('rekindle_agent_check_failed', 'Whether the last check could not tell what is due.', broken),
  };
}
