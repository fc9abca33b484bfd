/** The lab has no Service network, so this kind of Service leads the API server to loopback. */
export function loopbackService(namespace: string, name: string): object {
  const spec = { type: 'ExternalName', externalName: 'localhost' };
  return { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name }, spec };
}
