import { quote } from 'shlex';
import YAML from 'yaml';
import { DEFAULT_NAMESPACE } from '../../api/install.js';
import type { Lab } from '../lab.js';
import { BMC_PASSWORD, IPMI_OPTIONS } from '../machine/bmc.js';
import { fakeProgramScript } from '../machine/sockets.js';
import { EXECUTABLE } from '../project.js';
import { healthPolicyManifest, policyManifest, remediationManifest } from './cluster.js';
import type { Observer } from './observer.js';
import { provoke } from './provoke.js';

/** Puts programs and an inventory of the BMCs into the lab's folder, and gives the lines that lead a shell there. */
export async function shellSetup(lab: Lab, observer: Observer): Promise<string[]> {
  const cache = quote(lab.workspace.path('kubectl-cache'));
  lab.addProgram('kubectl', `#!/bin/sh\nKUBECACHEDIR=${cache} exec ${quote(lab.kubectlPath)} "$@"\n`);
  lab.addProgram('rekindle', `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(EXECUTABLE)} "$@"\n`);
  lab.addProgram('provoke', await fakeProgramScript((args) => provoke(lab, observer, args), lab.workspace.signal));
  const rows = [...lab.machines.values()]
    .filter(({ hasBmc }) => hasBmc)
    .map(
      ({ name, bmc }) =>
        `${name},${IPMI_OPTIONS['--ip']}:${bmc.port},${IPMI_OPTIONS['--username']},${BMC_PASSWORD},ipmi\n`,
    );
  if (rows.length > 0) lab.workspace.write('bmcs.csv', `node,address,username,password,agent\n${rows.join('')}`);
  return [`export KUBECONFIG=${quote(lab.kubeconfig)}`, `LAB=${quote(lab.workspace.dir)}; PATH="$LAB/bin:$PATH"`];
}

/** Prepares the demo's own policies for a person, and gives the commands for them to try. */
export async function thingsToTry(lab: Lab): Promise<string[]> {
  // Short limits, and no fence unasked, so that the runbook's cases come about within a minute and then last.
  await lab.apply(policyManifest({ drain: { timeout: '1m' }, rebootTimeout: '30s' }), healthPolicyManifest(true));
  lab.workspace.write('fence-node-3.yaml', YAML.stringify(remediationManifest(lab, 'node-3'), { version: '1.1' }));
  const commands = [
    ['kubectl get nodes,rebootpolicies,nodereboots', ''],
    ['rekindle status', ''],
    ['rekindle reboot node-1 --wait', ''],
    ['rekindle fence check', 'asks the BMCs, and switches nothing'],
    ['provoke stuck-drain node-2', '"provoke" alone lists the troubles'],
    ['rekindle explain node-2', ''],
    ['provoke repair all', ''],
    ['kubectl apply -f "$LAB/fence-node-3.yaml"', 'fences node-3'],
    [`kubectl get far -n ${DEFAULT_NAMESPACE}`, ''],
    ['kubectl delete -f "$LAB/fence-node-3.yaml"', 'lets it take pods again'],
    ['rekindle resume --health demo', 'from now on, a dead node is fenced'],
    ['provoke crash node-1', ''],
    ['tail "$LAB/logs/controller-1.log"', ''],
  ] as const;
  return commands.map(([command, comment]) => (comment ? `${command.padEnd(29)}  # ${comment}` : command));
}
