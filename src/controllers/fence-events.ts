import type { FenceEvent } from '../decisions/fencing/events.js';
import type { EventRecorder } from '../kube/events.js';
import type { KubeObject, Resource } from '../utils/kube-object.js';

/** With the prefix and the source by which people filter the events of fence-agents-remediation. */
export function recordEvent(
  events: EventRecorder,
  resource: Resource,
  subject: Pick<KubeObject, 'metadata'> | { readonly metadata: { readonly name: string; readonly uid?: string } },
  { type, reason, message }: FenceEvent,
): void {
  const source = resource.kind === 'Node' ? 'FenceAgentsRemediation' : resource.kind;
  events.record(resource, subject, { type, reason, source, message: `[remediation] ${message}` });
}
