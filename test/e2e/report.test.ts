import { expect, it } from '@jest/globals';
import Papa from 'papaparse';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { disruptionRecords } from '../../src/api/record-vocabulary.js';
import { useLab } from './support/lab.js';
import { reboots } from './support/reboots.js';

// A user without rights is refused on purpose.
const lab = useLab({ workloads: false, allowForbidden: true });
const { pool, setSpec, until, untilDone } = reboots(lab);
const REASON = '=1+1 <script>\u001b[2J';

async function account(name: string, role?: string) {
  await lab.kubectl(['create', 'serviceaccount', '-n', namespace, name]);
  const subject = `--serviceaccount=${namespace}:${name}`;
  if (role) await lab.kubectl(['create', 'clusterrolebinding', name, `--clusterrole=${role}`, subject]);
  return lab.controlPlane.writeKubeconfig(name, await lab.token(name));
}

it('shows a viewer who rebooted one node, and that another is late', async () => {
  const viewer = await account('viewer', 'rekindle-viewer');
  const report = async (...flags: string[]) => {
    const { code, stdout, stderr } = await lab.rekindle(['report', ...flags, '--kubeconfig', viewer]);
    if (code !== 0) throw new Error(stderr);
    return stdout;
  };
  await lab.startController();
  const [[late]] = await Promise.all([pool('late', 1, { deadline: '1s' }), pool('web', 1, { deadline: '14d' })]);
  await setSpec(late.name, { hold: true });
  late.requireReboot();
  await lab.rekindle(['reboot', 'web-0', '--reason', REASON]);
  await Promise.all([untilDone('web-0'), until(late.name, { deadline: { overdue: true } })]);

  const { records, period } = await lab.eventually(async () => {
    const found = JSON.parse(await report('--since', '30d', '-o', 'json'));
    expect(found.records).toHaveLength(1);
    return found;
  });
  expect(records).toMatchObject([{ nodeName: 'web-0', type: 'Reboot', trigger: 'Request', outcome: 'Succeeded' }]);
  expect(period).toMatchObject({ from: records[0].finishedAt, complete: false });
  const [table, csv, html, nodes] = await Promise.all(
    [[], ['-o', 'csv'], ['-o', 'html'], ['--nodes']].map((flags) => report(...flags)),
  );
  expect(table).toMatch(/Reboot +Succeeded .* web-0 .*=1\+1 <script> \[2J; Asked by .*" \(claimed\)/);
  expect(Papa.parse(csv.trim(), { header: true }).data).toMatchObject([
    { nodeName: 'web-0', askedByVerified: '', askedByClaimed: expect.stringContaining('"') },
  ]);
  expect(html).toContain('Within their deadline: 1 of 2 nodes.');
  expect(html).toContain('=1+1 &#60;script&#62;');
  expect(nodes).toMatch(/^late-0 +late +\d\w+ +\w+ late +\d.*on hold.*\nweb-0 +web +\d\w+ +not due +\d/m);
});

it.each([
  { flags: ['--since', 'yesterday'], error: '--since: "yesterday" is not a time' },
  { flags: ['--since', '2999-01-01'], error: 'is in the future' },
  { flags: ['--nodes', '--since', '1d'], error: 'cannot be used with' },
])('refuses $flags', async ({ flags, error }) => {
  expect(await lab.rekindle(['report', ...flags])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(error),
  });
});

it('prints no report without the right or the CRD', async () => {
  const refusal = (error: RegExp) => ({ code: 1, stdout: '', stderr: expect.stringMatching(error) });
  const asNobody = await lab.rekindle(['report', '--kubeconfig', await account('nobody')]);
  expect(asNobody).toEqual(refusal(/cannot list resource "disruptionrecords".*Ask an administrator/));

  await lab.kubectl(['delete', 'crd', `${disruptionRecords.plural}.rekindle.dev`]);
  await lab.eventually(async () => {
    expect(await lab.rekindle(['report', '-o', 'html'])).toEqual(refusal(/does not know disruptionrecords.*upgrade/));
  });
  expect((await lab.rekindle(['report', '--nodes'])).code).toBe(0);
});
