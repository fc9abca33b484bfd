# For the production cluster: wait until the staging cluster has had the patch and run it for a day.
# The Prometheus must have both clusters' rekindle metrics, labelled cluster="staging" and cluster="production".
# Any result of a query blocks. "vector(1) unless on() X" has a result until X is proven, so missing metrics block too.
apiVersion: rekindle.dev/v1alpha1
kind: RebootPolicy
metadata:
  name: production
spec:
  blockers:
    prometheus:
      url: http://prometheus.monitoring:9090
      # Only the queries count here. Without these two lines, every alert of either cluster blocks as well.
      alertFilterRegexp: '^$'
      filterMatchOnly: true
      queries:
        # Staging can be seen now, and has nodes.
        - vector(1) unless on() sum(rekindle_nodes{cluster="staging"}) > 0
        # It could be seen for 23 of the last 24 hours.
        - >-
          vector(1) unless on()
          count_over_time((sum(rekindle_nodes{cluster="staging"}) > 0)[24h:1m]) >= 23 * 60
        # At least a day ago it had nothing left to do. By then production had been due for 6 hours, which is the time
        # that staging has to get the same patch.
        - >-
          vector(1) unless on()
          max_over_time(
            (vector(time()) and on() sum(rekindle_nodes{cluster="staging", phase!="Idle"}) == 0)[7d:5m] offset 24h
          ) > 6 * 3600 + min(
            rekindle_node_due_since_timestamp_seconds{cluster="production", policy="production"}
            unless on(cluster, node) (rekindle_node_held or rekindle_node_phase{phase=~"Failed|Quarantined|Maintenance"})
          )
        # For a day nothing has failed there.
        - max_over_time(rekindle_nodes{cluster="staging", phase=~"Failed|Quarantined"}[24h]) > 0
        - max_over_time(rekindle_policy_halted{cluster="staging"}[24h]) > 0
        # No node was down, except for planned work.
        - >-
          count_over_time((
            rekindle_node_down_since_timestamp_seconds{cluster="staging"}
            unless on(cluster, node) rekindle_node_phase{phase=~"Rebooting|Applying|Verifying"}
          )[24h:1m])
        # Every node could tell whether it was due.
        - count_over_time(rekindle_node_agent_missing{cluster="staging"}[24h])
        - count_over_time(rekindle_node_waiting{cluster="staging", reason="CheckFailed"}[24h])
