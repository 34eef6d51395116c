# Postgres, Redpanda, Redpanda Console, an S3 store and a Connect worker with the examples.
# Build the plugin first: mvn -Dquick -DskipTests package -pl dist -am
name: shoveler

services:
  postgres:
    image: postgres:18
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-shoveler}
    ports: ["127.0.0.1:5432:5432"]
    volumes:
      - ./docker/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
      - postgres:/var/lib/postgresql
    healthcheck:
      # Uses TCP, because the temporary server that runs the init script listens only on a Unix socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 2s
      retries: 60

  redpanda:
    image: redpandadata/redpanda:v25.2.1
    command:
      - redpanda
      - start
      - --smp=1
      - --overprovisioned
      - --kafka-addr=internal://0.0.0.0:9092,external://0.0.0.0:19092
      - --advertise-kafka-addr=internal://redpanda:9092,external://127.0.0.1:19092
      - --set=redpanda.auto_create_topics_enabled=true
    ports: ["127.0.0.1:19092:19092"]
    volumes: ["redpanda:/var/lib/redpanda/data"]
    healthcheck:
      test: [CMD-SHELL, "rpk cluster health | grep -q 'Healthy:.*true'"]
      interval: 2s
      retries: 60

  store:
    image: chrislusf/seaweedfs:3.97
    command: [server, -s3, -dir=/data, -master.volumeSizeLimitMB=1024, -volume.max=0]
    environment:
      AWS_ACCESS_KEY_ID: shoveler
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-shoveler}
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["store:/data"]

  bucket:
    image: chrislusf/seaweedfs:3.97
    entrypoint: [sh, -c, "echo 's3.bucket.create -name lake' | weed shell -master=store:9333"]
    depends_on: [store]

  # Unpacks the plugin archive, and makes the lake volume writable by the worker's user.
  plugin:
    image: busybox:1.37
    command: [sh, -c, "rm -rf /plugins/* && unzip -q /dist/shoveler-*.zip -d /plugins && chown 1000:1000 /lake"]
    volumes:
      - ./dist/target:/dist:ro
      - plugins:/plugins
      - lake:/lake

  # Copies Kafka out of its image, which is based on musl. DuckDB's native library requires glibc.
  kafka-files:
    image: apache/kafka:4.1.0
    user: root
    command: [sh, -c, "cp -r /opt/kafka/. /kafka"]
    volumes: ["kafka:/kafka"]

  connect:
    image: eclipse-temurin:25-jre
    user: "1000:1000"
    command: [/opt/kafka/bin/connect-distributed.sh, /etc/shoveler/worker.properties]
    environment:
      KAFKA_OPTS: --enable-native-access=ALL-UNNAMED
      LOG_DIR: /tmp/logs
      S3_SECRET_KEY: ${S3_SECRET_KEY:-shoveler}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-shoveler}
    ports: ["127.0.0.1:8083:8083"]
    volumes:
      - ./docker/worker.properties:/etc/shoveler/worker.properties:ro
      - kafka:/opt/kafka:ro
      - plugins:/plugins:ro
      - lake:/lake
    depends_on:
      postgres: { condition: service_healthy }
      redpanda: { condition: service_healthy }
      plugin: { condition: service_completed_successfully }
      bucket: { condition: service_completed_successfully }
      kafka-files: { condition: service_completed_successfully }

  # POSTs the examples. If a connector already exists, Connect returns 409 and leaves it unchanged.
  connectors:
    image: curlimages/curl:8.15.0
    entrypoint: [sh, -ec]
    command:
      - |
        until curl -fs -o /dev/null http://connect:8083/health; do sleep 1; done
        for name in source postgres-sink lake-sink lake-s3-sink; do
          curl -sS -w '\n' --json "@/examples/$$name.json" http://connect:8083/connectors
        done
    volumes: ["./config-examples:/examples:ro"]
    depends_on: [connect]

  console:
    image: redpandadata/console:v3.2.0
    environment:
      CONFIG_FILEPATH: /etc/shoveler/console.yaml
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./docker/console.yaml:/etc/shoveler/console.yaml:ro"]
    depends_on:
      redpanda: { condition: service_healthy }

volumes:
  kafka:
  lake:
  plugins:
  postgres:
  redpanda:
  store:
