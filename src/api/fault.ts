/** Something wrong in an object that its schema could not catch. */
export interface Fault {
  /** The field, such as `spec.schedule.windows[0].start`. */
  readonly path: string;
  readonly message: string;
}

export function describeFaults(faults: readonly Fault[], limit = Infinity): string {
  const shown = faults.slice(0, limit).map(({ path, message }) => `${path}: ${message}`);
  return [...shown, ...(faults.length > limit ? [`and ${faults.length - limit} more`] : [])].join('; ');
}
