// What is known of particular fence agents from their source, and is not in their metadata.

const named = (names: string): RegExp => new RegExp(`^fence_(${names.split(' ').join('|')})$`);

/** These report a suspended, saved or hibernated machine as off, and their `on` resumes it. */
const OFF_MAY_BE_SUSPENDED = named('virsh vbox vmware.* virt xvm lpar pve skalar aws aliyun azure_arm');
const OTHER_HYPERVISORS = named('xenapi rhevm kubevirt docker ldom zvm.* gce openstack ibm_vpc ibm_powervs');
const LOADS_CLOUD_LIBRARY = named('aws.* aliyun azure_arm gce openstack compute evacuate ironic kubevirt');
const LOADS_HTTP_LIBRARY = named('redfish vmware_soap ibmz skalar ecloud ovh');
const RUNS_IPMITOOL = named('ipmilan ipmilanplus idrac ilo3 ilo4 ilo5 imm');

export function speaksIpmi(agent: string): boolean {
  return RUNS_IPMITOOL.test(agent);
}

export function offMayBeSuspended(agent: string): boolean {
  return OFF_MAY_BE_SUSPENDED.test(agent);
}

/** Like a fabric agent, though its metadata does not say so. Its own `reboot` is then an `off` too. */
export function onlyCutsNetwork(agent: string, options: Readonly<Record<string, string>>): boolean {
  return agent === 'fence_aws_vpc_net' || Object.keys(options).some((name) => /^network.fencing$/.test(name));
}

/** Its plugs are virtual machines. */
export function isHypervisor(agent: string): boolean {
  return offMayBeSuspended(agent) || OTHER_HYPERVISORS.test(agent);
}

/** How much memory it takes, as a multiple of that of an agent that loads only the common library. */
export function sizeOf(agent: string): number {
  if (LOADS_CLOUD_LIBRARY.test(agent)) return 3;
  return LOADS_HTTP_LIBRARY.test(agent) ? 1.5 : 1;
}
