import { readFileSync } from 'node:fs';
import type { Resource } from '../utils/kube-object.js';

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
  /** Only for the resources whose objects are recorded. */
  readonly reply?: object;
}

interface AuditEvent {
  readonly auditID: string;
  readonly verb: string;
  readonly requestURI: string;
  readonly requestReceivedTimestamp: string;
  readonly user: { readonly username: string; readonly extra?: Readonly<Record<string, readonly string[]>> };
  readonly objectRef?: Partial<Record<'resource' | 'subresource' | 'namespace' | 'name', string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly responseObject?: object;
  readonly responseStatus?: { readonly code: number };
}

/** For the objects of these resources, `withObjects` records every write, by anybody, and what it stored. */
export function auditPolicy(withObjects: readonly Resource[] = []): object {
  const resources = withObjects.map(({ apiVersion, plural }) => ({
    group: apiVersion.includes('/') ? apiVersion.replace(/\/.*/, '') : '',
    resources: [plural, `${plural}/*`],
  }));
  const writes = [
    { level: 'None', namespaces: ['kube-node-lease'] },
    { level: 'RequestResponse', verbs: ['create', 'update', 'patch', 'delete'], resources },
  ];
  return {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    omitStages: ['RequestReceived'],
    omitManagedFields: true,
    rules: [
      ...(resources.length > 0 ? writes : []),
      { level: 'Metadata', userGroups: ['system:serviceaccounts'] },
      { level: 'None' },
    ],
  };
}

/** Line by line, since a long run's log is larger than a string can be. */
function* eventsIn(log: Buffer): Generator<AuditEvent> {
  // The last line may be half written, and so may one from before a crash.
  for (let start = 0, end = log.indexOf('\n'); end >= 0; start = end + 1, end = log.indexOf('\n', start)) {
    const line = log.toString('utf8', start, end);
    yield JSON.parse(line.slice(line.lastIndexOf('{"kind":"Event","apiVersion":"audit'))) as AuditEvent;
  }
}

export function readAuditLog(path: string): AuditedRequest[] {
  // A watch is logged when it starts and again when it ends.
  const requests = new Map<string, AuditedRequest>();
  for (const event of eventsIn(readFileSync(path))) {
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
      reply: event.responseObject,
    });
  }
  return [...requests.values()];
}
