// Each script passes the words up to the cursor to `rekindle __complete`, and offers files if that prints nothing.
export const SCRIPTS = {
  bash: `_rekindle() {
  mapfile -t COMPREPLY < <(rekindle __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _rekindle rekindle
`,
  zsh: `#compdef rekindle
_rekindle() {
  local -a found
  found=(\${(f)"$(rekindle __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _rekindle ]]; then _rekindle "$@"; else compdef _rekindle rekindle; fi
`,
  fish: `function __rekindle_complete
  set -l current (commandline -ct)
  set -l found (rekindle __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c rekindle -f -a '(__rekindle_complete)'
`,
};
