/** Names that the manifests and the programs must agree on. */
export const DEFAULT_NAMESPACE = 'rekindle-system';
export const CONTROLLER_NAME = 'rekindle-controller';
export const AGENT_NAME = 'rekindle-agent';
export const LEADER_LEASE = 'rekindle-leader';
export const KUBELET_LEASE_NAMESPACE = 'kube-node-lease';
