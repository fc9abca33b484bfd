import { z } from 'zod';

export const queries = z.array(z.string().min(1).max(4096)).max(32);

export const prometheusBlocker = z.object({
  url: z.string().max(2048).optional().describe('Base URL of a Prometheus that needs no credentials.'),
  secretName: z
    .string()
    .max(253)
    .optional()
    .describe(
      "In place of `url`: a Secret in the controller's namespace with `url` and any of `token`, `username`, `password`, `tenant`, `ca.crt`.",
    ),
  alertFilterRegexp: z
    .string()
    .max(4096)
    .optional()
    .describe(
      'Alerts whose name matches do not block. It is an RE2 regular expression, and may match any part of the name.',
    ),
  filterMatchOnly: z
    .boolean()
    .default(false)
    .describe('Turns `alertFilterRegexp` around: only alerts with a matching name block.'),
  firingOnly: z.boolean().default(false).describe('Pending alerts do not block.'),
  queries: queries.optional().describe('PromQL queries. A query blocks while it has any result.'),
});
export type PrometheusBlocker = z.output<typeof prometheusBlocker>;
