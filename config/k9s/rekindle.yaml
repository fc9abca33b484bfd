# Keys for k9s. Copy this file into ~/.config/k9s/plugins/, and put rekindle on your PATH.
#
# k9s fills in the words in capitals. They reach the shell only as arguments, so it never reads a name as code. The
# shell is there to keep the output on the screen. `dangerous` hides a key when k9s is read-only.
plugins:
  rekindle-explain:
    shortCut: Shift-E
    description: Explain
    scopes: [nodes, nodereboots]
    command: sh
    args:
      - -c
      - &show 'env "$@"; printf "\nPress Enter to go back. "; read -r _'
      - sh
      # It may be a list of files, which --kubeconfig does not take.
      - KUBECONFIG=$KUBECONFIG
      - rekindle
      - explain
      - $NAME
      - --context=$CONTEXT
  rekindle-status:
    shortCut: Shift-W
    description: Who waits
    scopes: [nodes, nodereboots, rebootpolicies, healthpolicies]
    command: sh
    args: [-c, *show, sh, KUBECONFIG=$KUBECONFIG, rekindle, status, --context=$CONTEXT]
  rekindle-reboot:
    shortCut: Shift-B
    description: Reboot in next window
    scopes: [nodes, nodereboots]
    confirm: true
    dangerous: true
    command: sh
    args: [-c, *show, sh, KUBECONFIG=$KUBECONFIG, rekindle, reboot, $NAME, --context=$CONTEXT]
  rekindle-hold:
    shortCut: Shift-H
    description: Hold
    scopes: [nodes, nodereboots]
    confirm: true
    dangerous: true
    command: sh
    args: [-c, *show, sh, KUBECONFIG=$KUBECONFIG, rekindle, hold, $NAME, --context=$CONTEXT]
  rekindle-release:
    shortCut: Shift-U
    description: Release
    scopes: [nodes, nodereboots]
    confirm: true
    dangerous: true
    command: sh
    args: [-c, *show, sh, KUBECONFIG=$KUBECONFIG, rekindle, release, $NAME, --context=$CONTEXT]
