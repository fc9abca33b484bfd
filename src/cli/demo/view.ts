import type { Node } from '../../api/builtin.js';
import { isReady } from '../../api/node.js';
import { isOutOfService, type Observer, type Sighting } from '../../lab/demo/observer.js';
import { seconds } from '../../lab/demo/scene.js';
import type { Machine } from '../../lab/machine/machine.js';
import { phaseSpan } from '../status/view.js';
import { headings, type Line, type Span, type Tone } from '../terminal/layout.js';
import type { Screen } from '../terminal/screen.js';

const WORDING: Readonly<Record<Sighting['what'], readonly [string, Tone?]>> = {
  cordoned: ['cordoned', 'yellow'],
  uncordoned: ['uncordoned', 'green'],
  'not-ready': ['not Ready', 'red'],
  ready: ['Ready', 'green'],
  'out-of-service': ['tainted out-of-service', 'yellow'],
  'in-service': ['out-of-service taint removed', 'green'],
  'pod-gone': ['is gone', 'dim'],
  'pod-ready': ['is running', 'dim'],
  systemctl: ['the agent runs systemctl'],
  'reboot-command': ['the agent runs the reboot command'],
  boot: ['booted'],
  crash: ['the machine freezes', 'red'],
  'power-off': ['switched off', 'yellow'],
  'power-on': ['switched on'],
};

// Fixed, so that the columns stand still.
const WIDTHS = [8, 9, 34, 11];

function nodeSpan(node: Node | undefined): Span {
  if (!node) return { text: 'no Node', tone: 'red' };
  const marks = [node.spec?.unschedulable && 'cordoned', isOutOfService(node) && 'out-of-service'].filter(Boolean);
  const text = [isReady(node) ? 'Ready' : 'NotReady', ...marks].join(',');
  if (!isReady(node)) return { text, tone: 'red' };
  return { text, tone: marks.length > 0 ? 'yellow' : 'green' };
}

function machineRow({ name, state }: Machine, observer: Observer): Span[] {
  const apps = observer.podsOn(name).map(({ metadata }) => metadata.labels?.app ?? metadata.name);
  return [
    { text: name },
    { text: state, tone: ({ running: 'green', booting: 'yellow', hung: 'red', off: 'red' } as const)[state] },
    nodeSpan(observer.nodes.get(name)),
    phaseSpan(observer.nodeReboots.get(name)?.status?.phase ?? 'Idle'),
    { text: apps.sort().join(' ') },
  ];
}

function padded(row: readonly Span[]): Line {
  return row.map(({ text, tone }, column) => ({ text: text.padEnd(WIDTHS[column] ?? 0), tone }));
}

/** Prints each sighting and keeps the table of nodes current, until the function that it gives is called. */
export function showCluster(
  screen: Screen,
  observer: Observer,
  machines: readonly Machine[],
  since: number,
): () => void {
  observer.onSighting = ({ what, node, pod, detail, at }) => {
    const [words, tone] = WORDING[what];
    const text = [pod && `pod ${pod}`, words, detail].filter(Boolean).join(' ');
    screen.print([[{ text: seconds(at - since).padStart(9), tone: 'dim' }, `  ${node}  `, { text, tone }]]);
  };
  const title = headings('NODE', 'MACHINE', 'KUBERNETES', 'REKINDLE', 'PODS');
  const timer = setInterval(() => {
    screen.show([[], ...[title, ...machines.map((machine) => machineRow(machine, observer))].map(padded)]);
  }, 100);
  return () => {
    clearInterval(timer);
    observer.onSighting = () => undefined;
    screen.show([]);
  };
}
