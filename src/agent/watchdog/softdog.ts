import { closeSync, constants, openSync, readSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf } from '../../utils/errors.js';
import { attribute } from './sysfs.js';

export const SOFTDOG_IDENTITY = 'Software Watchdog';

/** Where an agent notes, for the later ones of this boot, that softdog has passed. */
export interface SoftdogNote {
  readonly file: string;
  readonly bootId: string;
}

const RELOAD = 'Load it again with `modprobe -r softdog && modprobe softdog`';

/** A read of the kernel's log gives one record, and fails if that does not fit. */
const RECORD_BYTES = 8192;

/** Priorities from 8 up are what programs have written there. */
const SOFTDOG_RECORD = /^[0-7],[^;\n]*;softdog: (.*)$/gm;

/** Undefined at the end of the log. */
function nextRecord(fd: number, buffer: Buffer): string | undefined {
  try {
    const length = readSync(fd, buffer);
    return length === 0 ? undefined : buffer.toString('latin1', 0, length);
  } catch (error) {
    if (codeOf(error) === 'EAGAIN') return undefined;
    // A record was overwritten while we read.
    if (codeOf(error) === 'EPIPE') return '';
    throw error;
  }
}

/** What softdog printed when it was last loaded. */
function lastGreeting(kernelLog: string): string | undefined {
  const fd = openSync(kernelLog, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const buffer = Buffer.alloc(RECORD_BYTES);
    const lines: string[] = [];
    for (let record = nextRecord(fd, buffer); record !== undefined; record = nextRecord(fd, buffer)) {
      for (const [, text = ''] of record.matchAll(SOFTDOG_RECORD)) lines.push(text);
    }
    const start = lines.findLastIndex((line) => line.includes('soft_noboot='));
    return start < 0 ? undefined : lines.slice(start).join('\n');
  } finally {
    closeSync(fd);
  }
}

function checkGreeting(kernelLog: string): void {
  let greeting: string | undefined;
  try {
    greeting = lastGreeting(kernelLog);
  } catch (error) {
    throw new Error(
      `only the kernel's log shows whether softdog has soft_noboot, and it cannot be read (${messageOf(error)}). ` +
        'Run the agent privileged',
      { cause: error },
    );
  }
  if (!greeting) throw new Error(`the kernel's log no longer shows whether softdog has soft_noboot. ${RELOAD}`);
  if (!greeting.includes('soft_noboot=0 ')) {
    throw new Error(`softdog has soft_noboot, so it would only log a line. ${RELOAD}, without that parameter`);
  }
  if (/soft_reboot_cmd=(?!<not set>|\(null\))/.test(greeting)) {
    throw new Error(`softdog has soft_reboot_cmd, which can delay its reset. ${RELOAD}, without that parameter`);
  }
}

/**
 * Throws unless softdog resets at once. It keeps its parameters out of sysfs and prints them only when it is loaded.
 * The kernel's log loses that line in time, so a pass is noted for this boot and this loading of the driver.
 */
export function checkSoftdog(kernelLog: string, inode: number, note?: SoftdogNote): void {
  const passed = `${note?.bootId ?? ''} ${inode}`;
  if (note && attribute(note.file) === passed) return;
  checkGreeting(kernelLog);
  try {
    if (note) writeFileSync(note.file, `${passed}\n`);
  } catch {
    // The next agent reads the log again.
  }
}
