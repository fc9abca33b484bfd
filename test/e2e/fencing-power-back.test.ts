import { afterEach, beforeAll, expect, it } from '@jest/globals';
import { secrets } from '../../src/api/builtin.js';
import { localTime } from '../../src/decisions/calendar/local-time.js';
import { toTimestamp } from '../../src/utils/timestamp.js';
import { fencing, ONE_CYCLE } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';

// The machine is off, and then something that the controller needs goes wrong.

const lab = useLab({ workloads: false, allowForbidden: true });
const far = fencing(lab);
const ALONE = { args: ['--leader-elect=false'] };
const QUICK_LEASE = {
  args: ['--leader-elect-lease-duration=6s', '--leader-elect-renew-deadline=4s', '--leader-elect-retry-period=500ms'],
};

beforeAll(() => far.addAgents());
afterEach(() => Promise.all(lab.controllers.map((controller) => controller.kill())));

/** Takes a right from the controller, and returns a function that gives it back. */
async function withdraw(verb: string, resource: string) {
  const role = JSON.parse(await lab.kubectl(['get', 'clusterrole', 'rekindle-controller', '-o', 'json']));
  const setRules = (rules: unknown) =>
    lab.kubectl(['patch', 'clusterrole', 'rekindle-controller', '--type=merge', '-p', JSON.stringify({ rules })]);
  const others = role.rules.map((rule) => {
    return rule.resources.includes(resource) ? { ...rule, verbs: rule.verbs.filter((one) => one !== verb) } : rule;
  });
  await setRules(others.filter(({ verbs }) => verbs.length > 0));
  const as = '--as=system:serviceaccount:rekindle-system:rekindle-controller';
  await lab.eventually(() => expect(lab.kubectl(['auth', 'can-i', verb, resource, '-A', as])).rejects.toThrow());
  return () => setRules(role.rules);
}

it.each(['leases', 'nodes'])('%s that cannot be read after the off show, and end with the power back', async (name) => {
  const { outlet, fence } = await far.addTarget(name);
  outlet.holdAt('after-off');
  await lab.startController(ALONE);
  await fence();
  await lab.waitFor('the agent', () => outlet.isHeld);

  const restore = await withdraw('get', name);
  try {
    outlet.letGo();

    const { message } = await far.condition(name, 'Waiting', 'True/LeaseUnavailable');
    const { releaseDeadline } = (await far.get(name))!.status!.fencing!;
    expect(message).toMatch(new RegExp(`forbidden.*gives up at ${localTime(Date.parse(releaseDeadline!))}`));
    expect(Date.parse(releaseDeadline!) - Date.now()).toBeLessThan(300_000);
    await far.patchStatus(name, { fencing: { releaseDeadline: toTimestamp(Date.now()) } });
    await far.finished(name);
    expect([await far.outcomeOf(name), outlet.switches]).toEqual(['False/FenceUnconfirmed', ONE_CYCLE]);
    expect(await far.pods(name)).toEqual([`${name}-db`]);
  } finally {
    await restore();
  }
});

it("a frozen leader's slow off does not land after its successor has switched the machine on", async () => {
  const { outlet, fence } = await far.addTarget('frozen');
  outlet.at('before-off', 'if [ ! -e slow ]; then : >slow; sleep 24; fi').at('after-off', 'echo >>landed');
  const leader = await lab.startController(QUICK_LEASE);
  await lab.waitFor('a leader', () => leader.log().includes('became the leader'));
  await lab.startController(QUICK_LEASE);
  await fence({ timeout: '30s' });
  await lab.waitFor('the agent', () => outlet.calls.includes('off'));

  leader.signal('SIGSTOP');

  await lab.waitFor('both agents', () => outlet.read('landed').length === 2);
  await far.finished('frozen');
  expect([outlet.switches, await far.pods('frozen')]).toEqual([ONE_CYCLE, []]);
});

it('a machine whose login went with its remediation stays in the metric until its node is back', async () => {
  const { outlet, fence } = await far.addTarget('orphaned');
  await far.setSecret('orphaned', { '--password': 'secret' });
  outlet.holdAt('before-on');
  const controller = await lab.startController(ALONE);
  await fence({ sharedSecretName: 'orphaned', timeout: '20s', retrycount: 1 });
  await lab.waitFor('the agent', () => outlet.isHeld);

  // As the deletion of a namespace does.
  await controller.kill();
  await Promise.all([
    lab.api.delete(secrets, { namespace: 'rekindle-system', name: 'orphaned' }),
    far.remove('orphaned'),
  ]);
  await controller.start();

  await far.gone('orphaned');
  await controller.restart();
  const sample = 'rekindle_fence_machine_off{node="orphaned",cause="abandoned"} 1';
  await lab.eventually(async () => expect(await controller.metrics()).toContain(sample));
  await consistently(async () => expect(await controller.metrics()).toContain(sample), 1000);
  await lab.setNodeReady('orphaned', 'True');
  await lab.eventually(async () =>
    expect((await lab.node('orphaned')).metadata.annotations).not.toHaveProperty(['rekindle.dev/left-off']),
  );
  await lab.eventually(async () => expect(await controller.metrics()).not.toContain('node="orphaned"'));
});
