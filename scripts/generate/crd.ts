import { z } from 'zod';
import type { KindDefinition } from '../../src/api/kind.js';
import { groupOf } from '../../src/api/permission.js';
import { NEVER_PRUNED } from './never-pruned.js';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export function openApiSchema(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    // For output, zod forbids unknown members and requires those with defaults. The API server accepts neither.
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema['x-kubernetes-int-or-string']) {
        Object.assign(jsonSchema, ...(jsonSchema.anyOf ?? []));
        delete jsonSchema.anyOf;
        delete jsonSchema.type;
      }
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
}

export function crdName({ resource }: KindDefinition): string {
  return `${resource.plural}.${groupOf(resource)}`;
}

export function customResourceDefinition(definition: KindDefinition): object {
  const { resource, description, shortNames, columns } = definition;
  const { kind, plural } = resource;
  const schema = openApiSchema(definition.schema);
  const envelope = { apiVersion: { type: 'string' }, kind: { type: 'string' }, metadata: { type: 'object' } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: crdName(definition), annotations: NEVER_PRUNED },
    spec: {
      group: groupOf(resource),
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      scope: resource.namespaced ? 'Namespaced' : 'Cluster',
      versions: [
        {
          name: resource.apiVersion.split('/')[1],
          served: true,
          storage: true,
          subresources: 'status' in definition.schema.shape ? { status: {} } : undefined,
          additionalPrinterColumns: columns,
          schema: { openAPIV3Schema: { description, ...schema, properties: { ...envelope, ...schema.properties } } },
        },
      ],
    },
  };
}
