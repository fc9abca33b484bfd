/** npm keeps the flags before `--` for itself, and leaves only a variable. It does so for a misspelt one too. */
export function npmKeptDryRun(env: NodeJS.ProcessEnv): boolean {
  return Object.entries(env).some(
    ([name, value = '']) => /^npm_config_dry[-_]?run$/i.test(name) && !['', 'false'].includes(value),
  );
}
