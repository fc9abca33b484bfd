import { FencingAnnotation, remediationTemplates } from '../../api/fencing-vocabulary.js';
import { updateObject } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import type { Services } from './services.js';

/** Tells NodeHealthCheck that it may use several templates of this kind. */
export async function annotate({ api, templates, dryRun }: Services, key: string): Promise<Result> {
  const template = templates.get(key);
  if (!template || dryRun) return {};
  const updated = await updateObject(api, remediationTemplates, template, (current) => {
    const annotations = { [FencingAnnotation.multipleTemplates]: 'true', ...current.metadata.annotations };
    return { ...current, metadata: { ...current.metadata, annotations } };
  });
  if (updated) templates.remember(updated);
  return {};
}
