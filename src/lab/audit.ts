import { readFileSync } from 'node:fs';

/** A request that a ServiceAccount made, as the API server recorded it. */
export interface AuditedRequest {
  /** The ServiceAccount's name, such as `rekindle-controller`. */
  readonly account: string;
  /** The node of an agent, on Kubernetes 1.31 and later. */
  readonly node?: string;
  readonly verb: string;
  /** Such as `pods` or `pods/eviction`; the path for a request that is not about objects. */
  readonly resource: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly code: number;
  /** A 403 can also come from admission. */
  readonly deniedByRbac: boolean;
  /** When the server received it, in milliseconds. */
  readonly at: number;
}

interface AuditEvent {
  readonly auditID: string;
  readonly verb: string;
  readonly requestURI: string;
  readonly requestReceivedTimestamp: string;
  readonly user: { readonly username: string; readonly extra?: Readonly<Record<string, readonly string[]>> };
  readonly objectRef?: Partial<Record<'resource' | 'subresource' | 'namespace' | 'name', string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly responseStatus?: { readonly code: number };
}

export const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata', userGroups: ['system:serviceaccounts'] }, { level: 'None' }],
};

export function readAuditLog(path: string): AuditedRequest[] {
  // A watch is logged when it starts and again when it ends.
  const requests = new Map<string, AuditedRequest>();
  // The last line may be half written, and so may one from before a crash.
  for (const line of readFileSync(path, 'utf8').split('\n').slice(0, -1)) {
    const event = JSON.parse(line.slice(line.lastIndexOf('{"kind":"Event"'))) as AuditEvent;
    const { resource, subresource, namespace, name } = event.objectRef ?? {};
    requests.set(event.auditID, {
      account: event.user.username.replace(/^.*:/, ''),
      node: event.user.extra?.['authentication.kubernetes.io/node-name']?.[0],
      verb: event.verb,
      resource: resource ? [resource, subresource].filter(Boolean).join('/') : event.requestURI,
      namespace,
      name,
      code: event.responseStatus?.code ?? 0,
      deniedByRbac: event.annotations?.['authorization.k8s.io/decision'] === 'forbid',
      at: Date.parse(event.requestReceivedTimestamp),
    });
  }
  return [...requests.values()];
}
