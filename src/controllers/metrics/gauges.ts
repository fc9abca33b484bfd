import { Gauge, type Registry } from '../../utils/metrics.js';

/** A sample without a value is left out. */
export type Sample = readonly [labels: Readonly<Record<string, string>>, value: number | undefined];

export interface GaugeOf<Source> {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
  readonly samples: (source: Source) => Iterable<Sample>;
}

/** Worked out afresh for each scrape, so that no series outlives its object. With no source there are none. */
export function registerGauges<Source>(
  registry: Registry,
  gauges: readonly GaugeOf<Source>[],
  currentSource: () => Source | undefined,
): void {
  for (const { samples, ...description } of gauges) {
    new Gauge({
      ...description,
      registers: [registry],
      collect() {
        this.reset();
        const source = currentSource();
        for (const [labels, value] of source ? samples(source) : []) if (value !== undefined) this.set(labels, value);
      },
    });
  }
}
