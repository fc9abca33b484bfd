/** No wildcard and no leading dash: systemctl would read those as more units, or as an option. */
export const UNIT_NAME = /^[a-zA-Z0-9:_\\][a-zA-Z0-9:_.\\@-]*$/;
export const MAX_UNIT_NAME = 255;

const SUFFIX = /\.(service|socket|device|mount|automount|swap|target|path|timer|slice|scope)$/;

export function isUnitName(text: string): boolean {
  return text.length <= MAX_UNIT_NAME && UNIT_NAME.test(text);
}

export function hasUnitSuffix(name: string): boolean {
  return SUFFIX.test(name);
}

/** As systemctl reads it: `crio` is `crio.service`. */
export function fullUnitName(name: string): string {
  return hasUnitSuffix(name) ? name : `${name}.service`;
}
