import type { PowerStatus } from '../../api/fence-results.js';
import type { DeviceResult } from '../../api/fencing-vocabulary.js';
import type { DeviceReport, NodeReport } from '../../api/remediation-status.js';
import { compareText, truncate } from '../../utils/text.js';

/** Beyond these the status could outgrow what etcd stores. */
export const MAX_MESSAGES = 200;
export const MAX_MESSAGE_LENGTH = 800;

export const BUSY: DeviceReport = { result: 'Busy', message: 'A fence is using this device, so it was not checked' };

/** `Disarmed` is only for now, as during a reboot. `NotArmed` is a fault. */
export function watchdogReportOf(status: PowerStatus): DeviceReport {
  if (status.power !== 'Unknown') return { result: 'Armed' };
  const { cause, message } = status.failure;
  return cause === 'Interrupted' ? { result: 'Disarmed', message } : reportOf(status);
}

export function reportOf(status: PowerStatus): DeviceReport {
  switch (status.power) {
    case 'On':
    case 'Off':
      return { result: status.power };
    case 'PartlyOn':
      return { result: 'On', message: 'Partly on: some of its plugs are off' };
    case 'Unknown': {
      const { cause, message } = status.failure;
      if (cause === 'Interrupted') return BUSY;
      if (cause === 'NodeRunning') return { result: 'Failed', message };
      return { result: cause === 'TimedOut' ? 'Unreachable' : cause, message };
    }
  }
}

export function hasAnswered(result: DeviceResult): boolean {
  return result === 'On' || result === 'Off' || result === 'Armed';
}

/** A device that could not be asked has neither answered nor shown a fault. */
export function isFault(result: DeviceResult): boolean {
  return !hasAnswered(result) && !['Unsupported', 'Busy', 'Disarmed'].includes(result);
}

/** By path, which is empty for the main device. */
export function devicesOf(report: NodeReport): [string, DeviceReport][] {
  return [['', report], ...Object.entries(report.fallbacks ?? {})];
}

export function hasResult(report: NodeReport, wanted: DeviceResult): boolean {
  return devicesOf(report).some(([, { result }]) => result === wanted);
}

export function needsRetry(report: NodeReport): boolean {
  return (['Busy', 'Disarmed', 'NoWitness'] as const).some((result) => hasResult(report, result));
}

/** Keeps every result, and the messages of the first nodes by name. */
export function boundedReports(reports: Iterable<readonly [string, NodeReport]>): Record<string, NodeReport> {
  let messages = 0;
  const bounded = ({ message, ...rest }: DeviceReport): DeviceReport => {
    const isKept = message && ++messages <= MAX_MESSAGES;
    return { ...rest, message: isKept ? truncate(message, MAX_MESSAGE_LENGTH) : undefined };
  };
  const sorted = [...reports].sort(([a], [b]) => compareText(a, b));
  const entries = sorted.map(([node, report]): [string, NodeReport] => {
    const main = { ...report, ...bounded(report) };
    const fallbacks = Object.entries(report.fallbacks ?? {}).map(([path, one]) => [path, bounded(one)] as const);
    return [node, { ...main, fallbacks: fallbacks.length > 0 ? Object.fromEntries(fallbacks) : undefined }];
  });
  return Object.fromEntries(entries);
}
