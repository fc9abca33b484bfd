import type { Command, Option } from 'commander';
import {
  addClusterCommand,
  type ClusterCommandSpec,
  type ClusterFlags,
  selectorFlag,
  switchFlag,
  type TargetFlags,
  yesFlag,
} from '../cluster/flags.js';
import { durationFlag, flag } from '../flags.js';

export interface ControlFlags extends ClusterFlags, TargetFlags {
  readonly yes?: boolean;
  readonly health?: boolean;
  readonly reason?: string;
  readonly for?: number;
}

export type NodeVerb = 'hold' | 'release' | 'unlock';
export type PolicyVerb = 'pause' | 'resume';

type Wording = Pick<ClusterCommandSpec, 'summary' | 'examples'>;

const NODE_VERBS: Readonly<Record<NodeVerb, Wording>> = {
  hold: {
    summary: 'leave nodes alone until they are released',
    examples: [
      ['hold node-1', 'No reboot of this node; a drain under way is undone'],
      ['hold -l team=research', 'The same for a group'],
      ['hold node-1 --for 72h --reason "training run"', 'A hold that ends by itself'],
    ],
  },
  release: {
    summary: 'end the hold or the quarantine of nodes',
    examples: [['release node-1', 'Let it be rebooted and repaired again']],
  },
  unlock: {
    summary: 'free the slot of nodes that are stuck or down',
    examples: [
      ['unlock node-1', 'Give up the work on it, so that the other nodes can go on'],
      ['unlock -l rack=r7', 'Stop counting a rack that will be down for days'],
    ],
  },
};

const POLICY_VERBS: Readonly<Record<PolicyVerb, Wording>> = {
  pause: {
    summary: 'stop policies from starting work, and undo their drains',
    examples: [
      ['pause workers', 'Until it is resumed'],
      ['pause --all', 'Stop all planned reboots; fencing goes on'],
      ['pause --health --all', 'Fence and repair nothing, as during work on the network'],
    ],
  },
  resume: {
    summary: 'end a pause, or a halt after failures',
    examples: [['resume workers', 'Go on with the nodes that are due']],
  },
};

const PROMOTE: Wording = {
  summary: 'let the nodes that are due now skip the wait for their canaries',
  examples: [['promote fleet', 'For one urgent patch. Windows and the budget still apply']],
};

function ownOptions(verb: NodeVerb): Option[] {
  if (verb !== 'hold') return verb === 'unlock' ? [yesFlag()] : [];
  return [
    flag('--reason <text>', 'why, as status and explain will show it'),
    durationFlag('--for', 'end the hold after this long, once the node is Ready; a longer hold stays as it is'),
  ];
}

export function controlCommands(program: Command): void {
  for (const verb of ['hold', 'release', 'unlock'] as const) {
    const options = [selectorFlag(), switchFlag('--all', 'every node'), ...ownOptions(verb)];
    addClusterCommand(program, { syntax: `${verb} [node...]`, options, ...NODE_VERBS[verb] }).action(
      async (words: string[], flags: ControlFlags) => (await import('./run.js')).controlNodes(verb, words, flags),
    );
  }
  for (const verb of ['pause', 'resume'] as const) {
    const options = [
      switchFlag('--all', 'every policy'),
      switchFlag('--health', 'act on HealthPolicies instead of RebootPolicies'),
    ];
    addClusterCommand(program, { syntax: `${verb} [policy...]`, options, ...POLICY_VERBS[verb] }).action(
      async (words: string[], flags: ControlFlags) => (await import('./run.js')).controlPolicies(verb, words, flags),
    );
  }
  addClusterCommand(program, { syntax: 'promote <policy...>', options: [], ...PROMOTE }).action(
    async (words: string[], flags: ClusterFlags) => (await import('./promote.js')).promote(words, flags),
  );
}
