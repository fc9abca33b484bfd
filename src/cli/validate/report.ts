import type { Fault } from '../../api/fault.js';
import type { Manifest } from '../../utils/manifests.js';
import { printable, truncate } from '../../utils/text.js';

export interface LocatedFault {
  readonly file: string;
  /** Unset if the file cannot be read. */
  readonly line?: number;
  /** Unset if the file cannot be parsed. */
  readonly field?: string;
  readonly message: string;
}

/** Finding a line takes time in proportion to the object, and nobody reads more. */
const MAX_FAULTS_PER_OBJECT = 200;

/** In the order of their lines. */
export function locateFaults(manifest: Manifest, faults: readonly Fault[]): LocatedFault[] {
  const { file } = manifest;
  const located = faults
    .slice(0, MAX_FAULTS_PER_OBJECT)
    .map(({ path, message }) => ({ file, line: manifest.lineOf(path), field: truncate(path, 400), message }))
    .sort((a, b) => a.line - b.line);
  const hidden = faults.length - located.length;
  return hidden > 0
    ? [...located, { file, line: manifest.lineOf(), message: `this object has ${hidden} more faults` }]
    : located;
}

/** `FILE:LINE: FIELD: CAUSE`, which editors and CI systems can follow. */
export function faultLine({ file, line, field, message }: LocatedFault): string {
  return printable([line === undefined ? file : `${file}:${line}`, field, message].filter(Boolean).join(': '));
}

export function warningLine(warning: LocatedFault): string {
  return faultLine({ ...warning, message: `warning: ${warning.message}` });
}
