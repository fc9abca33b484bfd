import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import YAML from 'yaml';
import { rules as schema } from '../../api/rules.js';
import { plan, planForNode, ruleFaults } from './plan.js';

const file = (name, change = 'Modified') => ({ kind: 'File', name, change });
const pack = (name) => ({ kind: 'Package', name, change: 'Modified' });
const action = (text) => ({ type: text.split(' ')[0], unit: text.split(' ')[1] });
const rule = (files, ...actions) => ({ files: [files], actions: actions.map(action) });
const words = (actions) => actions.map(({ type, unit }) => (unit ? `${type} ${unit}` : type));
const planned = (changes, rules) => words(plan(changes, schema.parse(rules)).actions);
const REBOOT = ['Drain', 'Reboot'];

describe('plan', () => {
  const both = [file('/a'), file('/b')];
  it.each([
    { name: 'no change', changes: [], rules: [rule('/**', 'Reboot')], want: [] },
    { name: 'no rules', changes: both, rules: [], want: REBOOT },
    { name: 'one change with no rule', changes: both, rules: [rule('/a', 'Reload x')], want: REBOOT },
    { name: 'only None', changes: both, rules: [rule('/*', 'None')], want: [] },
    {
      name: 'None beside an action',
      changes: both,
      rules: [rule('/*', 'None'), rule('/b', 'Reload x')],
      want: ['Reload x'],
    },
    { name: 'Reboot beats None', changes: both, rules: [rule('/*', 'None'), rule('/b', 'Reboot')], want: REBOOT },
    { name: 'a rule that covers nothing', changes: both, rules: [rule('/*', 'None'), rule('/c', 'Reboot')], want: [] },
    { name: 'Drain alone', changes: both, rules: [rule('/*', 'Drain')], want: ['Drain'] },
    {
      name: 'Drain first, DaemonReload next, the rest in the order of the rules',
      changes: both,
      rules: [rule('/b', 'Restart z'), rule('/a', 'DaemonReload', 'Reload y', 'Drain')],
      want: ['Drain', 'DaemonReload', 'Restart z', 'Reload y'],
    },
    {
      name: "a later rule's own order holds",
      changes: both,
      rules: [rule('/a', 'Restart daemon'), rule('/b', 'Restart generator', 'Restart daemon')],
      want: ['Restart generator', 'Restart daemon'],
    },
    {
      name: 'a DaemonReload that follows a unit comes there too',
      changes: both,
      rules: [rule('/*', 'Restart generator', 'DaemonReload', 'Restart x')],
      want: ['DaemonReload', 'Restart generator', 'DaemonReload', 'Restart x'],
    },
    {
      name: 'orders that contradict each other',
      changes: both,
      rules: [rule('/a', 'Restart x', 'Restart y'), rule('/b', 'Reload y', 'Restart x.service')],
      want: REBOOT,
    },
    {
      name: 'a Restart absorbs an earlier Reload, however the unit is spelt',
      changes: both,
      rules: [rule('/a', 'Reload x', 'Restart y'), rule('/b', 'Restart x.service')],
      want: ['Restart x.service', 'Restart y'],
    },
    {
      name: 'a Restart absorbs a later Reload',
      changes: both,
      rules: [rule('/*', 'Restart x', 'Reload x')],
      want: ['Restart x'],
    },
    { name: 'a file rule does not cover a package', changes: [pack('a')], rules: [rule('**', 'None')], want: REBOOT },
    {
      name: 'nothing covers Other',
      changes: [{ kind: 'Other', name: 'a.service', change: 'Modified' }],
      rules: [{ ...rule('**', 'None'), packages: ['*'], units: ['*'] }],
      want: REBOOT,
    },
  ])('$name', ({ changes, rules, want }) => {
    expect(planned(changes, rules)).toEqual(want);
  });

  it("reboots for Ubuntu's new kernel with the sample's rules", () => {
    const { rules } = YAML.parse(readFileSync('config/samples/rules-debian.yaml', 'utf8')).spec;
    expect(planned([pack('linux-base')], rules)).toEqual(REBOOT);
  });

  it.each([
    { unit: 'ssh.service', want: ['DaemonReload', 'Restart ssh.service'] },
    ...['dbus', 'systemd-logind', 'containerd', 'getty@tty1'].map((name) => ({
      unit: `${name}.service`,
      want: REBOOT,
    })),
  ])("treats a stale $unit as the sample's rules say", ({ unit, want }) => {
    const { rules } = YAML.parse(readFileSync('config/samples/rules-debian.yaml', 'utf8')).spec;
    expect(planned([{ kind: 'Unit', name: unit, change: 'Modified' }], rules)).toEqual(want);
  });

  it.each([
    { name: 'is restarted', rule: ['Restart a'], want: ['Restart a'] },
    { name: 'is left so by None', rule: ['None'], want: [] },
    { name: 'is not cured by a Reload', rule: ['DaemonReload', 'Reload a'], want: REBOOT },
    { name: "is not cured by another unit's restart", rule: ['Restart b'], want: REBOOT },
    { name: 'reboots if the agent does not allow it', rule: ['Restart a'], allowedUnits: ['b'], want: REBOOT },
    { name: 'reboots beside one that no rule names', rule: ['Restart a'], also: ['dbus.service'], want: REBOOT },
  ])('a stale service $name', ({ rule: actions, also = [], allowedUnits = ['a', 'b'], want }) => {
    const rules = schema.parse([{ ...rule('/unused', ...actions), units: ['a'] }]);
    const changes = ['a.service', ...also].map((name) => ({ kind: 'Unit', name, change: 'Modified' }));
    expect(words(planForNode({ due: true, changes, allowedUnits }, rules))).toEqual(want);
  });

  it('tells additions from removals', () => {
    const rules = [{ ...rule('/a', 'Reload x'), changes: ['Added', 'Modified'] }];
    expect(planned([file('/a', 'Added')], rules)).toEqual(['Reload x']);
    expect(planned([file('/a', 'Removed')], rules)).toEqual(REBOOT);
  });

  it('covers a unit by its file, its drop-ins and its links', () => {
    const rules = schema.parse([{ units: ['crio'], actions: [{ type: 'None' }] }]);
    const covered = ['crio.service', 'crio.service.d/10.conf', 'multi-user.target.wants/crio.service'];
    const names = [...covered, 'crio', 'crio.socket', 'service.d/crio.service', 'x/crio.service'];
    const { changes } = plan(
      names.map((name) => file(`/etc/systemd/system/${name}`)),
      rules,
    );
    expect(names.filter((_, i) => changes[i].rules.length > 0)).toEqual(covered);
  });

  it('names every rule that covers each change', () => {
    const { changes } = plan(
      [file('/a'), file('/b'), file('/c/d')],
      schema.parse([rule('/*', 'None'), rule('/b', 'Drain')]),
    );
    expect(changes.map(({ rules }) => rules)).toEqual([[0], [0, 1], []]);
  });

  it.each([
    { timeouts: [undefined], want: '2m' },
    { timeouts: ['90s', '1m'], want: '90s' },
    { timeouts: ['2h', '1d'], want: '24h' },
    { timeouts: ['1h', '0s', '2h'], want: '0s' },
  ])('gives an action the longest limit of $timeouts', ({ timeouts, want }) => {
    const rules = schema.parse(timeouts.map((timeout) => ({ ...rule('/a', 'Restart x'), timeout })));
    expect(plan([file('/a')], rules).actions).toEqual([{ type: 'Restart', unit: 'x', timeout: want }]);
  });
});

describe('for any rules and changes', () => {
  const types = ['Added', 'Modified', 'Removed'];
  const live = fc.constantFrom('Drain', 'DaemonReload', 'Reload x', 'Restart x', 'Reload y', 'Restart y');
  const actions = fc.oneof(
    fc.constantFrom(['None'], ['None'], ['Reboot']),
    fc.array(live, { minLength: 1, maxLength: 4 }),
  );
  const oneRule = fc
    .tuple(
      fc.constantFrom('/a', '/b', '/d/*', '/*', '/**'),
      actions,
      fc.option(fc.subarray(types, { minLength: 1 }), { nil: undefined, freq: 2 }),
    )
    .map(([glob, list, changes]) => ({ ...rule(glob, ...list), changes }));
  const rules = fc.array(oneRule, { minLength: 1, maxLength: 6 });
  const change = fc.tuple(fc.constantFrom('/a', '/b', '/d/e'), fc.constantFrom(...types)).map((args) => file(...args));
  const changes = fc.array(change, { maxLength: 4 });
  const options = { seed: 1, numRuns: 500 };

  it('a further change never makes the plan milder', () => {
    const holds = (given, some, further) => {
      const after = planned([...some, further], given);
      const kept = (step) => after.includes(step) || after.includes(step.replace(/^Reload/, 'Restart'));
      return after.includes('Reboot') || planned(some, given).every(kept);
    };
    fc.assert(fc.property(rules, changes, change, holds), options);
  });

  it('every rule that applies finds its own actions in its own order', () => {
    const holds = (given, some) => {
      const result = plan(some, schema.parse(given));
      const steps = result.actions.map(({ type, unit }) => unit ?? type);
      const isInOrder = (index) => {
        const own = given[index].actions.map(({ type, unit }) => unit ?? type);
        let at = 0;
        return own.every((step) => step === 'Drain' || step === 'None' || (at = steps.indexOf(step, at)) >= 0);
      };
      return steps.includes('Reboot') || result.changes.flatMap(({ rules }) => rules).every(isInOrder);
    };
    fc.assert(fc.property(rules, changes, holds), options);
  });

  it('the order of the changes does not matter', () => {
    const shuffled = changes.chain((some) =>
      fc.tuple(fc.constant(some), fc.shuffledSubarray(some, { minLength: some.length })),
    );
    const holds = (given, [some, other]) => expect(planned(other, given)).toEqual(planned(some, given));
    fc.assert(fc.property(rules, shuffled, holds), options);
  });
});

describe('planForNode', () => {
  const rules = schema.parse([{ packages: ['runc'], actions: [{ type: 'Restart', unit: 'containerd' }] }]);
  const due = { bootId: 'b', due: true, changes: [pack('runc')], allowedUnits: ['containerd.service'] };
  it.each([
    { name: 'an allowed unit', report: due, want: ['Restart containerd'] },
    { name: 'another unit allowed', report: { ...due, allowedUnits: ['containerd.socket'] }, want: REBOOT },
    { name: 'no unit allowed', report: { ...due, allowedUnits: undefined }, want: REBOOT },
    { name: 'due with no changes', report: { ...due, changes: [] }, want: REBOOT },
    { name: 'not due', report: { ...due, due: false }, want: [] },
    { name: 'a failed check', report: { bootId: 'b', error: 'broken' }, want: [] },
  ])('$name', ({ report, want }) => {
    expect(words(planForNode(report, rules))).toEqual(want);
  });

  it('does not trust the other rules beside a malformed one', () => {
    expect(
      words(planForNode(due, [...rules, ...schema.parse([{ packages: ['run['], actions: [{ type: 'Reboot' }] }])])),
    ).toEqual(REBOOT);
  });
});

describe('bad rules', () => {
  it.each([
    { given: rule('/a', 'None', 'Drain'), want: 'the only action' },
    { given: rule('/a', 'Drain', 'Reboot'), want: 'the only action' },
    { given: rule('/a', 'Restart'), want: 'need a unit' },
    { given: rule('/a', 'Drain x'), want: 'need a unit' },
    { given: rule('/a', 'Restart --force'), want: 'one systemd unit' },
    { given: rule('/a', 'Restart *'), want: 'one systemd unit' },
    { given: rule('/a'), want: 'Too small' },
    { given: { actions: [{ type: 'None' }] }, want: 'needs files, packages or units' },
  ])('the schema refuses $given.actions: $want', ({ given, want }) => {
    expect(schema.safeParse([given]).error.issues.map(({ message }) => message)).toEqual([
      expect.stringContaining(want),
    ]);
  });

  it('ruleFaults names each pattern that could never match', () => {
    const files = ['/ok/**', '**/ok', 'etc/a', '/etc/', '/a/../b', '!/a', '/a[', '/ok/.hidden'];
    const rules = [
      rule('/a', 'None'),
      { files, packages: ['ok', '/a'], changes: ['Added'], actions: [{ type: 'None' }] },
    ];
    const want = ['files[2]', 'files[3]', 'files[4]', 'files[5]', 'files[6]', 'packages[1]', 'changes'];
    expect(ruleFaults(schema.parse(rules)).map(({ path }) => path)).toEqual(
      want.map((path) => `spec.rules[1].${path}`),
    );
  });
});
