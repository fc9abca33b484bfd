import type { Logger } from '../../src/utils/logger.js';

type LogLine = Record<string, unknown> & { level: string; message: string };

/** A logger that keeps its lines. */
export function recordedLog(): Logger & { lines: LogLine[] } {
  const lines: LogLine[] = [];
  const at = (level: string) => (fields: object, message: string) => void lines.push({ ...fields, level, message });
  const log = { lines, debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error'), child: () => log };
  return log;
}
