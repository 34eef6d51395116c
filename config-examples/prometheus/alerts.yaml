# Prometheus alert rules for the metrics that jmx-exporter.yaml names.
groups:
  - name: shoveler
    rules:
      - alert: ShovelerDatabaseUnreachable
        expr: shoveler_connector_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Connector {{ $labels.connector }} cannot read its database."
      - alert: ShovelerSlotLost
        expr: shoveler_slot_usable == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The replication slot of {{ $labels.connector }} is missing or invalidated. Its tables will be re-snapshotted."
      - alert: ShovelerSlotNotRead
        expr: shoveler_slot_active == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The replication slot of {{ $labels.connector }} is inactive. Check the status of its task."
      - alert: ShovelerSlotHoldsWal
        expr: shoveler_slot_wal_held_bytes > 10e9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The replication slot of {{ $labels.connector }} retains {{ $value | humanize }}B of WAL on the source."
      - alert: ShovelerTaskStopped
        expr: shoveler_sink_stopped_partitions > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A failed record has stopped a task of {{ $labels.connector }}. `shoveler status` shows the cause."
      - alert: ShovelerTableParked
        expr: shoveler_sink_parked_partitions > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has parked a table. `shoveler status` shows the cause, and `shoveler resume` retries the record."
      - alert: ShovelerTableBehind
        expr: shoveler_table_behind_ms > 300000 and shoveler_table_copying == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} in {{ $labels.connector }} is more than 5 minutes behind its source."
      - alert: ShovelerTableNeedsResync
        expr: shoveler_table_needs_resync == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} in {{ $labels.connector }} needs `shoveler resync`."
      - alert: ShovelerDeadLetters
        expr: increase(shoveler_table_dead_letters_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} in {{ $labels.connector }} has sent records to the dead-letter queue. Run `shoveler verify`."
      - alert: ShovelerLakeNotFlushed
        expr: shoveler_table_unflushed_age_ms > 3600000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Inlined rows of {{ $labels.table }} in {{ $labels.connector }} have not been flushed for an hour. Check the worker log for maintenance errors."
      - alert: ShovelerStreamTableSuspended
        expr: shoveler_stream_table_suspended == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Stream table {{ $labels.table }} is suspended. `shoveler status` shows the cause."
