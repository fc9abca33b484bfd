#!/bin/sh
# The fake systemctl of a lab node. For `reboot` it asks the node's init to end, and the lab boots the node again.
echo "$*" >>/lab/systemctl.log
[ "$1" != reboot ] || echo >/run/shutdown
