import type { Rule } from './rule.js';

interface Terms {
  readonly rules: readonly Rule[];
  readonly when: string;
}

/**
 * Every case in which the checks see a rule broken and let it pass, because no program could have kept it.
 * A check may use one only through `Evidence.excuse`, which counts it. docs/testing.md has the same table.
 */
export const EXCUSES = {
  RequestUnderWay: {
    rules: ['S1'],
    when: 'A release was sent before the kubelet was back, and arrived after it',
  },
  JustBack: {
    rules: ['S1'],
    when: 'The kubelet came back after the controller last looked, or up to 3 s before that',
  },
  SilentBehindWrongPlug: {
    rules: ['S1'],
    when: 'A wrong plug switched off another machine, and by chance the node was silent at the release too',
  },
  SilentAfterWrongWord: {
    rules: ['S1'],
    when: 'A person wrongly said that the machine was off, and the node was silent at the release',
  },
  SilentAfterFalseCycle: {
    rules: ['S1'],
    when: "A fence agent's own `reboot` reported a false success, and the node was silent at the release",
  },
  SilentAfterUnseenBoot: {
    rules: ['S1'],
    when: "After a fence agent's own `reboot`, the kubelet came back but fell silent before it had reported the new boot",
  },
  UnseenNextBoot: {
    rules: ['S1'],
    when: 'With watchdogs only: a new boot renewed the Lease before the order, and fell silent before it reported its ID',
  },
  SlowControllerManager: {
    rules: ['S1'],
    when: 'Taint eviction hit a replacement, because the controller manager was 20 s or more behind',
  },
  UnforeseenEviction: {
    rules: ['S1'],
    when: "Taint eviction hit a replacement, at a time that the Node's taints did not foretell when we deleted the pod",
  },
  DeletedByOthers: {
    rules: ['S1'],
    when: 'Our taint made taint eviction hit the replacement of a pod that somebody else had just deleted',
  },
  WrongPlug: {
    rules: ['S2'],
    when: 'The spec gives the node the plug of another machine, and gives that plug to no other node',
  },
  SaidOff: {
    rules: ['S3'],
    when: 'A machine stays off because a person said that the node was off, or another fence was to leave it off',
  },
  WrongPlugLeftOff: {
    rules: ['S3'],
    when: 'A fence with `--action: off` had a wrong plug, and the node did not show the mistake before the fence ended',
  },
  WrongPlugUnreachable: {
    rules: ['S3'],
    when: 'The device behind a wrong plug never confirmed the off and then failed, while the node lived on',
  },
  PowerOnAbandoned: {
    rules: ['S3'],
    when: 'The remediation was deleted, the device or its Secret failed up to the last try, and the status said so',
  },
  FinalizerForced: {
    rules: ['S3'],
    when: 'Somebody forced the finalizer off, and the leader that knew of the fence is gone',
  },
  SwitchedOnByOthers: {
    rules: ['S4'],
    when: 'Somebody else switched the machine on between two attempts at one `off`',
  },
  LateStart: {
    rules: ['S5'],
    when: 'An agent claimed its order in time by its own clock, and acted up to two minutes after it expired',
  },
  NotYetSeen: {
    rules: ['S2', 'S5', 'S8', 'S9'],
    when: 'The reason not to act arose after the controller last looked, or was still on its way through a watch',
  },
  ClockSkew: {
    rules: ['S5', 'S6'],
    when: "A window or another program's Lease was misjudged by no more than the error of the controller's clock",
  },
  CycleUnconfirmed: {
    rules: ['S9'],
    when: 'A dead machine got a second power cycle, because the first fence was never confirmed and had released no pod',
  },
  RecordRemoved: {
    rules: ['Records'],
    when: 'Somebody removed the NodeReboot or the remediation before its record was written, and no leader could save it',
  },
  UnknownWrite: {
    rules: ['S6'],
    when: 'In chaos only: a mark appeared after a write of ours whose outcome the audit log does not show',
  },
} as const satisfies Record<string, Terms>;

export type Excuse = keyof typeof EXCUSES;

/** One line for each excuse, also for those that were never used. */
export function describeExcuses(uses: ReadonlyMap<Excuse, number>): string {
  const lines = (Object.keys(EXCUSES) as Excuse[]).map((name) => {
    return `${String(uses.get(name) ?? 0).padStart(10)}  ${name} (${EXCUSES[name].rules.join(', ')})`;
  });
  return ['Excuses used:', ...lines].join('\n');
}
