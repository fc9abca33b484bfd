import { expect, it } from '@jest/globals';
import { at, device, fencingFacts, nodeWith } from '../../../test/support/fencing-facts.js';
import { plainAction, withAction } from '../../api/fence-action.js';
import { next } from './next.js';

const refused = (reason: string) => ({ state: { phase: 'Finished', failure: { reason } } });
const effect = (type: string) => ({ effect: { type } });

// prettier-ignore
it.each([
  { name: 'a drill switches off', purpose: 'Drill', want: effect('fence') },
  { name: 'a drill refuses an action from a Secret that leaves the machine off', purpose: 'Drill', traits: { action: 'off' }, want: refused('InvalidSpec') },
  { name: 'a drill refuses a fabric', purpose: 'Drill', traits: { method: 'Fabric' }, want: refused('InvalidSpec') },
  { name: 'a drill refuses the wrong machine', purpose: 'Drill', traits: { identity: { outcome: 'WrongMachine' } }, want: refused('WrongMachine') },
  { name: 'a power-on asks first', purpose: 'PowerOn', want: effect('readPower') },
  { name: 'a power-on leaves a running machine alone', purpose: 'PowerOn', power: 'On', want: refused('NodeStillRunning') },
  { name: 'a power-on goes on with one that is off', purpose: 'PowerOn', power: 'Off', want: effect('fence') },
  { name: 'a power-on refuses an agent that has no on', purpose: 'PowerOn', traits: { command: 'reboot', canSwitchOn: false }, want: refused('InvalidSpec') },
])('$name', ({ purpose, traits, power, want }) => {
  const session = { purpose: 'fence', devices: [device(traits)], statusBeforeOff: power && { '': power } };
  const metadata = { annotations: { 'rekindle.dev/purpose': purpose } };
  expect(next(fencingFacts({ state: { phase: 'PoweringOff' }, metadata, recent: { session } }))).toMatchObject(want);
});

const BACK = nodeWith({ ready: 'True', bootID: 'second' });
const UP = nodeWith({ ready: 'True' });
const failedAt = (seconds: number) => ({ failure: { reason: 'FenceAgentFailed' }, finishedAt: at(seconds) });

// prettier-ignore
it.each([
  { name: 'goes when the node is back', node: BACK, want: true },
  { name: "stays if it is somebody else's", node: BACK, annotations: {}, want: false },
  { name: 'stays while the new boot is not Ready', node: nodeWith({ bootID: 'second' }), want: false },
  { name: 'stays while the old boot looks Ready', node: UP, want: false },
  { name: 'stays for a while after a failure', node: UP, state: failedAt(-299), want: false },
  { name: 'and then goes', node: UP, state: failedAt(-300), want: true },
  { name: 'unless the node is down', node: nodeWith(), state: failedAt(-300), want: false },
])('a finished remediation $name', ({ node, state, annotations = { 'rekindle.dev/delete-when-back': 'true' }, want }) => {
  const facts = fencingFacts({ node, state: { phase: 'Finished', ...state }, metadata: { annotations } });
  expect(next(facts).effect?.type === 'deleteRemediation').toBe(want);
});

it.each(['off', 'reboot'])('the action %s replaces every other, in any spelling', (action) => {
  const other = action === 'off' ? 'reboot' : 'off';
  const own = { sharedparameters: { '-o': other, '--ip': 'x' }, nodeparameters: { action: { n: other } } };
  const spec = withAction({ ...own, fallbacks: [{ devices: [own] }] }, action);
  expect([plainAction(own, 'n'), plainAction(spec, 'n')]).toEqual([other, action]);
  expect(spec.fallbacks[0].devices).toEqual([{ sharedparameters: { '--ip': 'x' }, nodeparameters: {} }]);
});
