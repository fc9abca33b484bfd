import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import { rebootPolicies } from '../../src/api/reboot-resources.js';
import { events } from '../../src/kube/events.js';
import { list } from '../../src/kube/list.js';
import type { Controller } from '../../src/lab/controller.js';
import { Receiver } from '../support/receiver.js';
import { fencing } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

const TOKEN = 'hook-s3cret';
const ARGS = ['--leader-elect=false', '--log-level=debug'];

const lab = useLab({ workloads: false });
const { policy, pool, until } = reboots(lab);
const { addAgents, addTarget, setSecret } = fencing(lab);
let controller: Controller;
let receiver: Receiver;

beforeAll(async () => {
  receiver = await Receiver.start();
  receiver.answer = (response, { path }) => {
    if (path.startsWith('/hangs')) return;
    if (path.startsWith('/refuses')) response.writeHead(403).end(`no such hook: ${path}`);
    else if (path.startsWith('/busy') && bodies('busy').length === 1)
      response.writeHead(429, { 'retry-after': 1 }).end();
    else response.end();
  };
  addAgents();
  controller = await lab.startController({ args: ARGS });
});
afterAll(() => receiver.stop());

const hook = (name, scheme = 'http') => setSecret(name, { url: `"${scheme}://${receiver.host}/${name}/${TOKEN}"\n` });
const bodies = (name) => receiver.requests.filter(({ path }) => path.startsWith(`/${name}/`)).map(({ body }) => body);
const payloads = (name) => bodies(name).map((body) => JSON.parse(body));
const news = (name) => payloads(name).map(({ event }) => event);

async function warnings(policy: string): Promise<string[]> {
  const all = await list(lab.api, events, {
    fieldSelector: `involvedObject.kind=RebootPolicy,involvedObject.name=${policy}`,
  });
  return all.map(({ reason, message }) => `${reason}: ${message}`);
}

describe('with one leader', () => {
  it.concurrent("sends kured's three messages in order, whatever other receivers do", async () => {
    const messages = { drain: '⏳ Draining node %s', reboot: '♻️ Rebooted node %s' };
    const others = ['hangs', 'refuses', 'busy'];
    const notifications = [...others.map((secretName) => ({ secretName })), { secretName: 'chat', messages }];
    await Promise.all([...others.map((name) => hook(name)), hook('chat', 'generic+http')]);
    const [machine] = await pool('web', 1, { notifications });

    machine.requireReboot();

    await lab.eventually(() =>
      expect(bodies('chat')).toEqual([
        '⏳ Draining node web-0',
        '♻️ Rebooted node web-0',
        'Node web-0 rebooted & uncordoned successfully!',
      ]),
    );
    expect(machine.events()).toEqual(ONE_REBOOT);
    expect(new Set(news('hangs'))).toEqual(new Set(['drain']));
    await lab.eventually(async () => {
      expect(news('busy')).toEqual(['drain', 'drain', 'reboot', 'back']);
      expect(await warnings('web')).toEqual(
        expect.arrayContaining([
          'NotificationDelayed: Will retry the drain message about web-0 to busy/url: the receiver answered 429',
          'NotificationFailed: Gave up sending the back message about web-0 to refuses/url: the receiver answered 403; check the URL and its token',
        ]),
      );
      const metrics = await controller.metrics();
      expect(metrics).toContain('rekindle_notifications_total{policy="web",receiver="refuses/url",result="failed"} 3');
      expect(metrics).toContain('rekindle_notifications_total{policy="web",receiver="chat/url",result="sent"} 3');
    });
  });

  it.concurrent('tells of a failure and the halt, and of nothing that was not asked for', async () => {
    const notifications = [{ secretName: 'pager', events: ['failure', 'halt'] }];
    await hook('pager');
    const [machine] = await pool('db', 1, { maxFailures: 1, notifications });
    machine.onRebootCommand = 'fail';

    machine.requireReboot();

    await lab.eventually(() => expect(news('pager').sort()).toEqual(['failure', 'halt']));
    const message = (event) => payloads('pager').find((each) => each.event === event).message;
    expect(message('failure')).toMatch(/^Node db-0 needs attention\nThe reboot command failed/);
    expect(message('halt')).toMatch(/^Reboot policy db has halted\n.*rekindle resume db/);
  });

  it.concurrent("tells the node's policy of a fence, and of a machine that stays off", async () => {
    await hook('rack');
    await policy('rack', { paused: true, notifications: [{ secretName: 'rack' }] });
    const { outlet, fence } = await addTarget('rack', { labels: { pool: 'rack' } });
    outlet.at('before-on', 'exit 1');
    await until('rack', { policy: 'rack' });

    await fence();

    await lab.eventually(() => expect(news('rack')).toEqual(['fence', 'leftOff']));
    expect(payloads('rack')).toMatchObject(Array(2).fill({ node: 'rack', policy: 'rack' }));
  });

  it.concurrent('shows a missing Secret and a bad URL at once, and forgets a receiver that is removed', async () => {
    const notifications = [{ secretName: 'absent' }, { secretName: 'typo' }];
    await hook('typo', 'slak');
    await policy('new', { notifications });

    await lab.eventually(async () => {
      expect(await warnings('new')).toEqual([
        expect.stringMatching(
          `^InvalidReceiver: spec.notifications.0.: there is no Secret absent in the namespace ${DEFAULT_NAMESPACE}. ` +
            'spec.notifications.1.: the URL in Secret typo must start with one of',
        ),
      ]);
    });
    expect(await controller.metrics()).toContain(
      'rekindle_notification_receiver_valid{policy="new",receiver="typo/url"} 0',
    );

    await hook('typo');
    await policy('new', { notifications: notifications.slice(1) });

    await lab.eventually(async () => {
      const metrics = await controller.metrics();
      expect(metrics).toContain('rekindle_notification_receiver_valid{policy="new",receiver="typo/url"} 1');
      expect(metrics).not.toContain('absent/url');
    });
  });
});

describe('afterwards', () => {
  const halt = (name) =>
    lab.api.patch(
      rebootPolicies,
      { name },
      { status: { haltedAt: new Date().toISOString() } },
      { subresource: 'status' },
    );
  const isHalted = async (name) =>
    expect(await controller.metrics()).toContain(`rekindle_policy_halted{policy="${name}"} 1`);

  it('has shown no part of a URL in a log, event, status or metric', async () => {
    const stored = await lab.kubectl(['get', 'events,rebootpolicies,nodereboots', '--all-namespaces', '-o', 'json']);
    const shown = stored + controller.log() + (await controller.metrics());
    expect(shown).toContain('NotificationFailed');
    expect(shown).not.toContain(TOKEN);
    expect(shown).not.toContain(receiver.host);
  });

  it('repeats nothing under a new leader', async () => {
    expect(await controller.terminate()).toBe(0);
    const before = receiver.requests.length;
    await controller.start();
    await lab.eventually(() => isHalted('db'));

    await halt('new');

    await lab.eventually(() => expect(news('typo')).toEqual(['halt']));
    await consistently(() => expect(receiver.requests).toHaveLength(before + 1), 500);
  });

  it('sends nothing in a dry run', async () => {
    await controller.terminate();
    const before = receiver.requests.length;
    controller = await lab.startController({ args: [...ARGS, '--dry-run'] });
    await lab.eventually(() => isHalted('db'));

    await halt('rack');

    await lab.eventually(() => isHalted('rack'));
    await consistently(() => expect(receiver.requests).toHaveLength(before), 1000);
  });
});
