# `blockers.prometheus` knows by name the alerts that only a reboot ends, and passes over them. If you rename
# RekindleNodeFailed, RekindleNodeKeepsBackingOff, RekindleStageBlocked, RekindleRebootsOverdue or
# RekindleDeadlineMissed, add the new name to `alertFilterRegexp`.
#
# `without (instance, pod)` keeps an alert the same one when another replica takes the lead.
groups:
  - name: rekindle-reboots
    rules:
      - alert: RekindlePolicyHalted
        expr: max without (instance, pod) (rekindle_policy_halted) == 1
        labels: { severity: warning }
        annotations:
          summary: Failed reboots have halted a policy.
          description: No node of {{ $labels.policy }} is rebooted. Find the cause with `rekindle status`, then run `rekindle resume {{ $labels.policy }}`.
          runbook: docs/runbook.md#a-policy-has-halted
      - alert: RekindlePolicyInvalid
        expr: max without (instance, pod) (rekindle_policy_valid) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A reboot policy cannot be used.
          description: Its nodes are not rebooted. `kubectl describe rebootpolicy {{ $labels.policy }}` names the field that is wrong.
          runbook: docs/runbook.md#a-reboot-policy-is-invalid
      - alert: RekindleNodeFailed
        expr: max without (instance, pod, phase) (rekindle_node_phase{phase="Failed"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A node's reboot has failed.
          description: Run `rekindle explain {{ $labels.node }}`.
          runbook: docs/runbook.md#a-node-has-failed
      - alert: RekindleNodeKeepsBackingOff
        expr: max without (instance, pod) (rekindle_node_backoff_attempts) >= 3
        labels: { severity: warning }
        annotations:
          summary: rekindle keeps giving up its work on a node.
          description: 'It has given up {{ $value }} times in a row, the last time because of {{ $labels.reason }}. Run `rekindle explain {{ $labels.node }}`.'
          runbook: docs/runbook.md#a-node-keeps-backing-off
      - alert: RekindleGateWaiting
        expr: max without (instance, pod, reason) (rekindle_node_waiting{reason="Gate"})
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: A gate has not been answered for an hour, and its node holds a slot.
          description: Run `rekindle explain {{ $labels.node }}`, and check that the program that answers this gate is running.
          runbook: docs/runbook.md#a-gate-waits-or-has-failed
      - alert: RekindleStageBlocked
        expr: count without (instance, pod, node, reason) (rekindle_node_waiting{reason="StageBlocked"})
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: A rollout has stood still for six hours, because of its canaries.
          description: '{{ $value }} nodes of {{ $labels.policy }} wait until somebody acts. `rekindle status` names the canary or the policy that is in the way.'
          runbook: docs/runbook.md#nodes-wait-for-their-canaries
      - alert: RekindleRebootsOverdue
        # A node with a deadline is judged by that.
        expr: >-
          count without (instance, pod, node) (time() - rekindle_node_due_since_timestamp_seconds > 8 * 24 * 3600
          unless rekindle_node_deadline_timestamp_seconds)
        labels: { severity: warning }
        annotations:
          summary: Nodes have been due for more than eight days.
          description: '{{ $value }} nodes are overdue. `rekindle status` shows what they wait for.'
          runbook: docs/runbook.md#nodes-have-been-due-for-eight-days
      - alert: RekindleDeadlineMissed
        expr: max without (instance, pod) (rekindle_node_overdue)
        labels: { severity: warning }
        annotations:
          summary: A node has been due for longer than its policy's deadline.
          description: Run `rekindle explain {{ $labels.node }}` to see what it waits for.
          runbook: docs/runbook.md#a-node-is-overdue
      - alert: RekindleChecksFailing
        expr: count without (instance, pod, node, reason) (rekindle_node_waiting{reason="CheckFailed"})
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Agents cannot tell whether a reboot is due.
          description: '{{ $value }} nodes may be missing their reboots. `rekindle status` shows the errors.'
          runbook: docs/runbook.md#agents-cannot-tell-what-is-due
      - alert: RekindleAgentsMissing
        expr: count without (instance, pod, node, reason) (rekindle_node_agent_missing)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Nodes have no live agent, so they are never rebooted.
          description: '{{ $value }} nodes of {{ $labels.policy }} are affected. `rekindle status` shows them as NoAgent.'
          runbook: docs/runbook.md#a-node-has-no-agent
      - alert: RekindleMaintenanceOverdue
        expr: max without (instance, pod) (rekindle_maintenance_overdue)
        labels: { severity: warning }
        annotations:
          summary: A maintenance has taken longer than expected, and its node keeps a slot.
          description: When the work on {{ $labels.node }} is done, run `kubectl delete maintenancerequest {{ $labels.request }}`.
          runbook: docs/runbook.md#a-maintenance-is-overdue

  - name: rekindle-fencing
    rules:
      - alert: RekindleMachineLeftOff
        expr: max without (instance, pod, cause) (rekindle_fence_machine_off{cause!="intended"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A fenced machine could not be switched on again.
          description: Check the power of {{ $labels.node }} and its fence device.
          runbook: docs/runbook.md#a-machine-is-left-off
      - alert: RekindleFenceFailed
        expr: sum without (instance, pod, result) (increase(rekindle_fences_total{result="failed"}[30m])) > 0
        labels: { severity: critical }
        annotations:
          summary: A fence has failed, so the node's workloads may not have moved.
          description: The reason is {{ $labels.reason }}. Run `rekindle status` to find the node, and then `rekindle explain NODE`.
          runbook: docs/runbook.md#a-fence-has-failed
      - alert: RekindleFenceHeldBack
        expr: max without (instance, pod) (rekindle_fences_waiting{reason!="DryRun"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Nodes are waiting to be fenced.
          description: '{{ $value }} fences wait for {{ $labels.reason }}. See `kubectl describe far --all-namespaces`.'
          runbook: docs/runbook.md#a-fence-is-held-back
      - alert: RekindleWatchdogNotArmed
        expr: max without (instance, pod, reason) (rekindle_node_watchdog_unarmed{reason!="Work"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A node's watchdog is not armed, so it cannot fence the node.
          description: '`rekindle explain {{ $labels.node }}` says why.'
          runbook: docs/runbook.md#a-watchdog-is-not-armed
      - alert: RekindleFenceDevicesUnhealthy
        expr: count without (instance, pod, node, device) (rekindle_fence_device_healthy == 0)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Fencing would not work for some nodes.
          description: '{{ $value }} devices of {{ $labels.template }} fail their check. Run `rekindle fence check`.'
          runbook: docs/runbook.md#fence-devices-fail-their-check
      - alert: RekindleFenceWrongMachine
        expr: count without (instance, pod, node, device, identity) (rekindle_fence_device_identity{identity="WrongMachine"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Fence devices belong to other machines, so their nodes cannot be fenced with them.
          description: '{{ $value }} devices of {{ $labels.template }} switch the wrong machine. Run `rekindle fence check`.'
          runbook: docs/runbook.md#a-fence-device-belongs-to-another-machine

  - name: rekindle-controller
    rules:
      - alert: RekindleNoLeader
        expr: absent(rekindle_leader == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No rekindle controller is at work.
          description: Nothing is fenced or rebooted. Check the controller's pods, and that Prometheus scrapes them.
          runbook: docs/runbook.md#no-controller-is-leading
      - alert: RekindleWatchDown
        expr: min without (instance, pod) (rekindle_watch_up) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The controller cannot see a part of the cluster.
          description: It cannot watch {{ $labels.resource }}. Its log says why.
          runbook: docs/runbook.md#a-watch-is-down
      - alert: RekindleReconcileErrors
        expr: |
          sum without (instance, pod, result) (rate(rekindle_reconciles_total{result="error"}[10m]))
            / sum without (instance, pod, result) (rate(rekindle_reconciles_total[10m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A part of the controller fails most of the time.
          description: Look for the queue {{ $labels.queue }} in the controller's log.
          runbook: docs/runbook.md#a-reconciler-keeps-failing
      - alert: RekindleQueueBacklog
        expr: max without (instance, pod) (rekindle_queue_depth) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A part of the controller is not keeping up with its work.
          description: The queue {{ $labels.queue }} never empties. Check the controller's CPU and the API server's latency.
          runbook: docs/runbook.md#a-queue-never-empties
      - alert: RekindleWebhookCertificateExpiring
        expr: min without (instance, pod) (rekindle_webhook_certificate_expiry_timestamp_seconds) - time() < 7 * 24 * 3600
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The webhook's certificate is missing, or expires within a week.
          description: Without it, the API server accepts faulty objects, and only their status shows the fault. The controller's log says what is wrong.
          runbook: docs/runbook.md#the-webhooks-certificate-is-missing-or-expiring
      - alert: RekindleReceiverInvalid
        expr: max without (instance, pod) (rekindle_notification_receiver_valid) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A notification receiver cannot be used.
          description: >-
            `kubectl describe {{ if match "^health/" $labels.policy }}healthpolicy{{ else }}rebootpolicy{{ end }}
            {{ reReplaceAll "^health/" "" $labels.policy }}` says what is wrong with {{ $labels.receiver }}.
          runbook: docs/runbook.md#a-notification-receiver-cannot-be-used
      - alert: RekindleNotificationsLost
        expr: sum without (instance, pod, result) (increase(rekindle_notifications_total{result="failed"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: The controller gave up sending notifications.
          description: >-
            `kubectl describe {{ if match "^health/" $labels.policy }}healthpolicy{{ else }}rebootpolicy{{ end }}
            {{ reReplaceAll "^health/" "" $labels.policy }}` says why {{ $labels.receiver }} did not get them.
          runbook: docs/runbook.md#notifications-were-lost
      - alert: RekindleRecordsNotWritten
        expr: max without (instance, pod) (rekindle_records_unwritten > 0 or rekindle_records_pruning_failing == 1)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: DisruptionRecords cannot be written or pruned.
          description: Reboots and fences go on. The controller's log says why. Usually this release's CRDs or roles are missing.
          runbook: docs/runbook.md#records-are-not-written
  - name: rekindle-health
    rules:
      - alert: RekindleStorm
        expr: max without (instance, pod) (rekindle_health_policy_storm) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Too many nodes are silent or ill, so none is repaired.
          description: Look for what the nodes of {{ $labels.policy }} share, such as a switch or a power feed. `rekindle status` names them.
          runbook: docs/runbook.md#a-storm-has-stopped-repairs
      - alert: RekindleNodeNotRecovered
        expr: max without (instance, pod, reason, state) (rekindle_node_unhealthy{state="Silent",reason!~"Boot|Exempt|DryRun|Storm"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A silent node could not be fenced, or has not come back from its fence.
          description: Run `rekindle explain {{ $labels.node }}`.
          runbook: docs/runbook.md#a-silent-node-has-not-recovered
      - alert: RekindleNodeQuarantined
        expr: max without (instance, pod, reason, state) (rekindle_node_unhealthy{state="Quarantined"})
        labels: { severity: warning }
        annotations:
          summary: Repairs have not helped a node, and it is cordoned.
          description: Mend it, then run `rekindle release {{ $labels.node }}`.
          runbook: docs/runbook.md#a-node-is-quarantined
      - alert: RekindleHealthPolicyInvalid
        expr: max without (instance, pod) (rekindle_health_policy_valid) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A health policy cannot be used.
          description: Its nodes are not repaired. `kubectl describe healthpolicy {{ $labels.policy }}` names the field that is wrong.
          runbook: docs/runbook.md#a-health-policy-is-invalid
      - alert: RekindleNodesNotCovered
        expr: max without (instance, pod) (rekindle_health_policy_uncovered_nodes) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Some nodes could not be fenced if they died.
          description: '`kubectl describe healthpolicy {{ $labels.policy }}` names them. Add them to a template.'
          runbook: docs/runbook.md#a-health-policy-cannot-fence-some-nodes
