import type { AgentMetadata } from '../metadata.js';
import { findOption } from '../options.js';

type Options = Readonly<Record<string, string>>;

/** An agent that lists one of these runs it for every action. Others, such as sudo, run seldom or on the device. */
const ALWAYS_RUN =
  /^(ipmitool|amttool|snmp(get|set|walk)|powerman|sbd|mpathpersist|sg_persist|sg_turs|openstack)_path$/;

/** The option that names the program with which the agent logs in. */
function loginProgram(agent: string, options: Options, metadata: AgentMetadata): string {
  // Every agent with --ssl lists gnutls-cli, but the others use an HTTP library.
  if (/^fence_ilo2?$/.test(agent)) return 'gnutlscli_path';
  const usesSsh = 'ssh' in options || findOption('ssh', metadata)?.default === '1';
  return usesSsh || !findOption('telnet_path', metadata) ? 'ssh_path' : 'telnet_path';
}

/** Why the agent cannot work where it is installed, with these options. */
export function unmetRequirement(agent: string, options: Options, metadata: AgentMetadata): string | undefined {
  const { missingPrograms = [], isInPodNetwork = false } = metadata.installation ?? {};
  if (agent === 'fence_kdump' && isInPodNetwork) {
    return `${agent} waits for a UDP message from the crashed node, which cannot reach the controller's pod. Give that pod hostNetwork: true, or use another agent.`;
  }
  const missing = missingPrograms.find(
    (name) => !(name in options) && (ALWAYS_RUN.test(name) || name === loginProgram(agent, options, metadata)),
  );
  if (missing === undefined) return undefined;
  const otherWay = missing === 'telnet_path' && findOption('ssh', metadata) ? ', or set --ssh' : '';
  return `${agent} needs ${findOption(missing, metadata)?.default ?? missing}, which is not installed. Add it to the controller's image${otherWay}.`;
}
