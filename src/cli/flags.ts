import { InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../utils/duration.js';
import { type BindAddress, parseBindAddress } from '../utils/http-server.js';
import { LOG_LEVELS } from '../utils/logger.js';

/** A flag that can also come from `REKINDLE_<FLAG>`. */
export function flag(syntax: string, description: string): Option {
  const option = new Option(syntax, description);
  return option.env(`REKINDLE_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

function parseBoolean(text: string): boolean {
  if (/^(1|t|true)$/i.test(text)) return true;
  if (/^(0|f|false)$/i.test(text)) return false;
  throw new InvalidArgumentError('Use true or false.');
}

/** `--name`, `--name=true` or `--name=false`, for commands that take no arguments. */
export function booleanFlag(name: string, description: string, fallback = false): Option {
  return flag(`${name} [true|false]`, description).preset('true').argParser(parseBoolean).default(fallback);
}

/** Repeatable; a value may also hold several items with commas between them. */
export function listFlag(syntax: string, description: string): Option {
  const collect = (text: string, earlier: readonly string[]): string[] => [
    ...earlier,
    ...text.split(',').flatMap((item) => item.trim() || []),
  ];
  return flag(syntax, description).argParser(collect).default([], 'none');
}

/** The value is in milliseconds. */
export function durationFlag(name: string, description: string, fallback?: string): Option {
  const parse = (text: string): number => {
    const ms = parseDuration(text);
    if (ms === undefined) throw new InvalidArgumentError('Use a duration such as 30s, 10m or 1h30m.');
    return ms;
  };
  const option = flag(`${name} <duration>`, description).argParser(parse);
  return fallback === undefined ? option : option.default(parse(fallback), fallback);
}

export function limitFlag(name: string, description: string, zero = 'no limit'): Option {
  const parse = (text: string): number => {
    if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError(`Use a whole number, or 0 for ${zero}.`);
    return Number(text);
  };
  return flag(`${name} <count>`, `${description} (0: ${zero})`).argParser(parse).default(0);
}

/** The value is false for `0`, which turns the server off. */
export function addressFlag(name: string, description: string, fallback: string): Option {
  const parse = (text: string): BindAddress | false => {
    const address = text !== '0' && parseBindAddress(text);
    if (address === undefined) throw new InvalidArgumentError('Use HOST:PORT, :PORT for every address, or 0 for none.');
    return address;
  };
  return flag(`${name} <address>`, `${description} (0: off)`).argParser(parse).default(parse(fallback), fallback);
}

export function logLevelFlag(): Option {
  return flag('--log-level <level>', 'least severe level to log').choices(LOG_LEVELS).default('info');
}
