import { keyOf, type KubeObject, type ObjectRef, type Resource } from '../../../../src/utils/kube-object.js';
import type { MergePatch } from '../../../../src/utils/merge-patch.js';
import type { Stage } from '../stage.js';
import type { Machine } from '../world/machine.js';
import type { World } from '../world/world.js';

/** Something that happens to the cluster. Where it concerns one machine, it is given that. */
export type Incident = (stage: Stage, machine: Machine) => void;

/** By what the trace calls them. */
export type Incidents = Readonly<Record<string, Incident>>;

/** Changes an object, if it is there. */
export function edit<T extends KubeObject>(
  { store }: World,
  resource: Resource<T>,
  ref: ObjectRef,
  patch: MergePatch,
): void {
  if (store.get(resource, keyOf(ref))) store.patch(resource, ref, patch);
}

export function forceDelete(world: World, resource: Resource, ref: ObjectRef): void {
  world.store.delete(resource, ref);
  edit(world, resource, ref, { metadata: { finalizers: null } });
}
