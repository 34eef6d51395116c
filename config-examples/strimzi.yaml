# A Connect cluster with the plugin, and two connectors, for Strimzi. The Connect image must run
# Java 25. Publish the plugin archive at a URL that the build can fetch, and create the secret first:
#   kubectl create secret generic postgres --from-literal=password=...
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: shoveler
  annotations:
    strimzi.io/use-connector-resources: "true"
spec:
  replicas: 2
  bootstrapServers: my-cluster-kafka-bootstrap:9092
  groupId: shoveler
  configStorageTopic: shoveler-config
  offsetStorageTopic: shoveler-offset
  statusStorageTopic: shoveler-status
  config:
    config.providers: env
    config.providers.env.class: org.apache.kafka.common.config.provider.EnvVarConfigProvider
    config.providers.env.param.allowlist.pattern: POSTGRES_PASSWORD
  template:
    connectContainer:
      env:
        - name: KAFKA_OPTS
          value: --enable-native-access=ALL-UNNAMED
        - name: POSTGRES_PASSWORD
          valueFrom:
            secretKeyRef:
              name: postgres
              key: password
  build:
    output:
      type: docker
      image: registry.example.com/shoveler-connect:0.2.0
    plugins:
      - name: shoveler
        artifacts:
          - type: zip
            url: https://files.example.com/shoveler-0.2.0.zip
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: strimzi-source
  labels:
    strimzi.io/cluster: shoveler
spec:
  class: io.shoveler.source.PostgresSourceConnector
  tasksMax: 1
  config:
    database.hostname: postgres
    database.port: 5432
    database.dbname: market
    database.user: postgres
    database.password: ${env:POSTGRES_PASSWORD}
    topic.prefix: cluster
    key.converter: io.shoveler.transforms.FastJsonConverter
    value.converter: io.shoveler.transforms.FastJsonConverter
    producer.override.compression.type: lz4
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnector
metadata:
  name: strimzi-sink
  labels:
    strimzi.io/cluster: shoveler
spec:
  class: io.shoveler.sink.PostgresSinkConnector
  tasksMax: 2
  config:
    topics.regex: cluster\.public\..*|__debezium-heartbeat\.cluster
    connection.url: jdbc:postgresql://postgres:5432/cluster
    connection.username: postgres
    connection.password: ${env:POSTGRES_PASSWORD}
    key.converter: io.shoveler.transforms.FastJsonConverter
    value.converter: io.shoveler.transforms.FastJsonConverter
    consumer.override.metadata.max.age.ms: 2000
