// The only import of prom-client, which is being renamed: moving to its successor is this one line.
export { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
