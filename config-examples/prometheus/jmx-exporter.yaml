# For Prometheus's JMX exporter, on a Connect worker or on `shoveler run`:
#   -javaagent:jmx_prometheus_javaagent.jar=9404:jmx-exporter.yaml
# Attribute lag-ms of io.shoveler:type=table becomes shoveler_table_lag_ms{connector, table}.
includeObjectNames: ["io.shoveler:*"]
rules:
  - pattern: 'io\.shoveler<type=([a-z-]+), connector="(.*)", table="(.*)"><>([a-z-]+-total):'
    name: shoveler_$1_$4
    type: COUNTER
    labels: {connector: "$2", table: "$3"}
  - pattern: 'io\.shoveler<type=([a-z-]+), connector="(.*)", table="(.*)"><>([a-z-]+):'
    name: shoveler_$1_$4
    type: GAUGE
    labels: {connector: "$2", table: "$3"}
  - pattern: 'io\.shoveler<type=([a-z-]+), connector="(.*)"><>([a-z-]+):'
    name: shoveler_$1_$3
    type: GAUGE
    labels: {connector: "$2"}
