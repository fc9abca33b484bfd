import { labelSelector } from '../../api/label-selector.js';
import { fieldsOf } from '../../utils/merge-patch.js';
import { at, compact, type Fields, isBlank, listAt, textAt, textOf } from './fields.js';
import type { ImportContext, Installation } from './installation.js';
import { askFor, unfilledIn } from './variables.js';

/** Which nodes kured ran on. */
interface Placement {
  /** For the policy. */
  readonly nodeSelector?: object;
  /** For the agent's DaemonSet. */
  readonly agent: Fields;
}

const TERMS = 'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms';

function toleratesControlPlane(toleration: unknown): boolean {
  const [key, effect] = [textAt(toleration, 'key'), textAt(toleration, 'effect')];
  const coversKey = key ? key === 'node-role.kubernetes.io/control-plane' : textAt(toleration, 'operator') === 'Exists';
  return coversKey && (!effect || effect === 'NoSchedule');
}

function expressionsOf(pod: Fields, { findings }: ImportContext): unknown {
  const [term, ...alternatives] = listAt(pod, TERMS);
  const { data } = labelSelector.safeParse(term ?? {});
  if (data && alternatives.length === 0 && isBlank(at(term, 'matchFields'))) return data.matchExpressions;
  findings.warn(
    'affinity',
    "a policy's selector cannot express this, so the policy selects more nodes than kured did. Only nodes with an agent fall due, so keep agent.affinity",
  );
  return undefined;
}

export function importPlacement({ pod }: Installation, context: ImportContext): Placement {
  for (const field of ['nodeSelector', 'affinity', 'tolerations']) {
    JSON.stringify(pod[field], (key, value: unknown) => {
      for (const text of [key, textOf(value) ?? '']) askFor(unfilledIn(text, context), field, context);
      return value;
    });
  }
  const given = Object.entries(fieldsOf(pod.nodeSelector)).filter(([, value]) => value !== null);
  const matchLabels = Object.fromEntries(given.map(([key, value]) => [key, textOf(value) ?? value]));
  const tolerations = listAt(pod, 'tolerations');
  if (!tolerations.some(toleratesControlPlane)) {
    context.findings.warn(
      'tolerations',
      'leave out tainted control-plane nodes, so those get no agent and are not rebooted',
    );
  }
  return {
    nodeSelector: compact({ matchLabels, matchExpressions: expressionsOf(pod, context) }),
    agent: { ...compact({ nodeSelector: matchLabels, affinity: pod.affinity }), tolerations },
  };
}
