// ipmitool fails in one way whatever the cause, and the agent then speaks of a plug that no BMC has.
const IPMI_FAILURE = /\bfence_(ipmilan|ipmilanplus|idrac|ilo[345]|imm) .*Unable to obtain correct plug status/s;

/** What a fence agent's error probably means, where its own words mislead. */
export function hintFor(message = ''): string | undefined {
  if (!IPMI_FAILURE.test(message)) return undefined;
  return 'Hint: IPMI fails like this with a wrong user name or password. If those are right, check the address, --lanplus and --cipher.';
}
