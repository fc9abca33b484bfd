import { rmSync, symlinkSync } from 'node:fs';
import { mkdir, mkdtemp, readdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { secrets } from '../../src/api/builtin.js';
import { remediations, remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { rebootPolicies } from '../../src/api/reboot-resources.js';
import { WEBHOOK_CERT_SECRET, WEBHOOK_CONFIGURATION, webhookConfigurations } from '../../src/api/webhook.js';
import { ApiError } from '../../src/kube/api-error.js';
import { collectionPath } from '../../src/kube/paths.js';
import type { Controller } from '../../src/lab/controller.js';
import {
  DEFAULT_KUBERNETES_VERSION,
  kubernetesPrograms,
  OLD_KUBERNETES_VERSION,
} from '../../src/lab/install/kubernetes.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from '../../src/lab/install/system-packages.js';
import { DAY } from '../../src/utils/duration.js';
import { issueCertificate } from '../../src/webhook/certificate.js';
import { useLab } from './support/lab.js';
import { routeWebhook } from './support/webhook.js';

// The lab runs its programs through links, so that an upgrade is a new link and a restart.
const env = { ...process.env };
let links: string;
beforeAll(async () => {
  await ensureSystemPrograms(FENCING_PROGRAMS, {});
  env.REKINDLE_LAB_BIN_DIR = await mkdtemp(join(tmpdir(), 'rekindle-upgrade-'));
  links = join(env.REKINDLE_LAB_BIN_DIR, OLD_KUBERNETES_VERSION);
  await mkdir(links);
  await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION);
  const old = await kubernetesPrograms(OLD_KUBERNETES_VERSION);
  for (const name of await readdir(old)) symlinkSync(join(old, name), join(links, name));
}, 600_000);

const lab = useLab({ kubernetesVersion: OLD_KUBERNETES_VERSION, workloads: false, env });
afterAll(() => rmSync(env.REKINDLE_LAB_BIN_DIR!, { recursive: true }));

async function upgrade() {
  rmSync(join(links, 'kube-apiserver'));
  symlinkSync(
    join(await kubernetesPrograms(DEFAULT_KUBERNETES_VERSION), 'kube-apiserver'),
    join(links, 'kube-apiserver'),
  );
  await lab.controlPlane.restartApiServer();
}

const HOST = `rekindle-webhook.${namespace}.svc`;
const secretRef = { namespace, name: WEBHOOK_CERT_SECRET };
const base64 = (text: string) => Buffer.from(text).toString('base64');
const ipmi = {
  agent: 'fence_ipmilan',
  sharedparameters: { '--ip': '127.0.0.1' },
  nodeparameters: { '--ipport': { a: '1' } },
};
const badPolicy = { schedule: { timeZone: 'Mars/Olympus' }, blockers: { podSelectors: ['app in ('] } };

function manifest({ apiVersion, kind, namespaced }, spec: object, metadata = {}) {
  return { apiVersion, kind, metadata: { name: 'a', ...(namespaced && { namespace }), ...metadata }, spec };
}

/** The fields for which the API server refuses an object. Nothing is stored. */
async function refusedFields(resource, spec: object, metadata = {}) {
  const path = `${collectionPath(resource, namespace)}?dryRun=All`;
  try {
    await lab.api.call({ method: 'POST', path, body: manifest(resource, spec, metadata) });
    return [];
  } catch (error) {
    if (!(error instanceof ApiError) || !error.message.includes('"validate.rekindle.dev" denied')) throw error;
    return error.causes.map(({ field }) => field).sort();
  }
}

// A slow reply is ignored, so on a busy machine a refusal may take more than one try.
const expectRefused = (resource, spec: object, fields: string[]) =>
  lab.eventually(async () => expect(await refusedFields(resource, spec)).toEqual(fields));
const expectChecking = () =>
  expectRefused(rebootPolicies, { schedule: badPolicy.schedule }, ['spec.schedule.timeZone']);

const metric = async (controller: Controller, name: string) =>
  Number(
    (await controller.metrics())
      .split('\n')
      .find((line) => line.startsWith(`${name} `))
      ?.split(' ')[1],
  );
const expiry = (controller: Controller) => metric(controller, 'rekindle_webhook_certificate_expiry_timestamp_seconds');

/** Also checks that it was the webhook that allowed it, and not a failure that was ignored. */
async function expectAllowed(controller: Controller, resource, spec: object) {
  const allowed = () => metric(controller, 'rekindle_webhook_requests_total{result="allowed"}');
  await lab.eventually(async () => {
    const before = await allowed();
    expect(await refusedFields(resource, spec)).toEqual([]);
    expect(await allowed()).toBeGreaterThan(before);
  });
}

const bundle = async () =>
  (await lab.api.get(webhookConfigurations, { name: WEBHOOK_CONFIGURATION }))?.webhooks?.[0].clientConfig.caBundle;

async function startReplica(...args: string[]) {
  const port = await lab.workspace.ports.reserve();
  // In a dry run, the stored remediations below switch nothing.
  const controller = await lab.startController({
    args: [`--webhook-bind-address=127.0.0.1:${port}`, '--dry-run', ...args],
  });
  return { controller, port };
}

let replicas: Awaited<ReturnType<typeof startReplica>>[];

function itValidates() {
  it('names every fault of a policy, and kubectl prints each on a line', async () => {
    await expectRefused(rebootPolicies, badPolicy, ['spec.blockers.podSelectors[0]', 'spec.schedule.timeZone']);
    const input = JSON.stringify(manifest(rebootPolicies, badPolicy));
    await lab.eventually(() =>
      expect(lab.kubectl(['create', '--dry-run=server', '--validate=false', '-f', '-'], input)).rejects.toThrow(
        /The RebootPolicy "a" is invalid: \n\* spec\.\S+: .*\n\* spec\.\S+: /,
      ),
    );
    await expectAllowed(replicas[0].controller, rebootPolicies, {});
  });

  it('knows the installed agents and their options', async () => {
    await expectRefused(remediations, { ...ipmi, agent: 'fence_absent', retrycount: -1 }, [
      'spec.agent',
      'spec.retrycount',
    ]);
    const sharedparameters = { '--ip': '127.0.0.1', '--lanplos': '', '--password-script': 'x', '--ipmitool-path': 'x' };
    await expectRefused(remediationTemplates, { template: { spec: { ...ipmi, sharedparameters } } }, [
      'spec.template.spec.sharedparameters.--lanplos',
      'spec.template.spec.sharedparameters.--password-script',
    ]);
    await expectAllowed(replicas[0].controller, remediationTemplates, { template: { spec: ipmi } });
    await expectAllowed(replicas[0].controller, remediations, { ...ipmi, remediationStrategy: 'Automatic' });
  });
}

describe(`behind Kubernetes ${OLD_KUBERNETES_VERSION}`, () => {
  it('gives two replicas that start together one certificate, and trusts it once the configuration exists', async () => {
    replicas = await Promise.all([0, 1].map(() => startReplica('--allow-fence-option=ipmitool_path')));
    for (const { port } of replicas.toReversed()) {
      await routeWebhook(lab, port);
      await expectChecking();
    }
    expect(await bundle()).toBe((await lab.api.get(secrets, secretRef))?.data?.['tls.crt']);
    const logs = replicas.map(({ controller }) => controller.log()).join('');
    expect(logs.match(/issued a webhook certificate/g)).toHaveLength(1);
  });

  itValidates();

  it('refuses OutOfServiceTaint', () =>
    expectRefused(remediations, { ...ipmi, remediationStrategy: 'OutOfServiceTaint' }, ['spec.remediationStrategy']));
});

describe(`after an upgrade to ${DEFAULT_KUBERNETES_VERSION}`, () => {
  it('accepts OutOfServiceTaint with no restart', async () => {
    const { pid } = replicas[0].controller;
    await upgrade();
    expect(await lab.api.version()).toMatchObject({ gitVersion: `v${DEFAULT_KUBERNETES_VERSION}` });
    await expectAllowed(replicas[0].controller, remediations, { ...ipmi, remediationStrategy: 'OutOfServiceTaint' });
    expect(replicas[0].controller.pid).toBe(pid);
  });

  itValidates();

  it('does not stand between a health checker and its remediation', async () => {
    const broken = { ...ipmi, agent: 'fence_absent' };
    await expectRefused(remediations, broken, ['spec.agent']);
    const labels = { 'app.kubernetes.io/part-of': 'node-healthcheck-controller' };
    const ownerReferences = [{ apiVersion: 'cluster.x-k8s.io/v1beta1', kind: 'Machine', name: 'a', uid: 'u' }];
    expect(await refusedFields(remediations, broken, { labels })).toEqual([]);
    expect(await refusedFields(remediations, broken, { ownerReferences })).toEqual([]);
  });

  it('lets a policy in while it is frozen, and later lets its metadata change but not its spec', async () => {
    const { controller } = replicas[0];
    controller.signal('SIGSTOP');
    const policy = await lab.api
      .create(rebootPolicies, manifest(rebootPolicies, badPolicy))
      .finally(() => controller.signal('SIGCONT'));
    let priority = 0;
    await lab.eventually(() =>
      expect(lab.api.patch(rebootPolicies, policy.metadata, { spec: { priority: ++priority } })).rejects.toThrow(
        'timeZone',
      ),
    );
    await lab.api.patch(rebootPolicies, policy.metadata, {
      metadata: { annotations: { 'rekindle.dev/paused': 'true' } },
    });
    expect(await lab.api.delete(rebootPolicies, policy.metadata)).toBe(true);
  });

  it('renews a certificate that is near its end, and the API server still trusts the previous one', async () => {
    const ending = await issueCertificate(HOST, Date.now() + DAY);
    await lab.api.patch(secrets, secretRef, {
      data: { 'tls.crt': base64(ending.cert), 'tls.key': base64(ending.key) },
    });
    const { data } = await lab.waitFor('a renewal', () => lab.api.get(secrets, secretRef), {
      until: (secret) => secret.data?.['previous.crt'],
    });
    const renewed = Buffer.from(data!['tls.crt'], 'base64').toString();
    await lab.eventually(async () => expect(await bundle()).toBe(base64(renewed + ending.cert)));
    await routeWebhook(lab, replicas[1].port);
    await expectAllowed(replicas[1].controller, rebootPolicies, {});
  });

  it('starts afresh when the Secret is deleted', async () => {
    await lab.api.delete(secrets, secretRef);
    const { data } = await lab.waitFor('a new Secret', () => lab.api.get(secrets, secretRef));
    await lab.eventually(async () => expect(await bundle()).toBe(data!['tls.crt']));
    await routeWebhook(lab, replicas[0].port);
    await expectAllowed(replicas[0].controller, rebootPolicies, {});
  });

  it('serves and reloads the files of --webhook-cert-dir, and then keeps neither Secret nor bundle', async () => {
    expect(await Promise.all(replicas.map(({ controller }) => controller.terminate()))).toEqual([0, 0]);
    await lab.api.delete(secrets, secretRef);
    const [first, second] = [await issueCertificate(HOST, 4e12), await issueCertificate(HOST, 4.1e12)];
    const write = ({ cert, key }) => [
      lab.workspace.write('tls/tls.crt', cert),
      lab.workspace.write('tls/tls.key', key),
    ];
    write(first);
    const { controller, port } = await startReplica('--webhook-cert-dir', lab.workspace.path('tls'));
    await routeWebhook(lab, port, { caBundle: base64(first.cert) });
    await expectAllowed(controller, rebootPolicies, {});
    write(second);
    await routeWebhook(lab, port, { caBundle: base64(second.cert) });
    await lab.eventually(async () => expect(await expiry(controller)).toBe(4.1e9));
    await expectAllowed(controller, rebootPolicies, {});
    expect([await bundle(), await lab.api.get(secrets, secretRef)]).toEqual([base64(second.cert), undefined]);
  });
});
