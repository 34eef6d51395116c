package io.shoveler.it;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.settings.S3Settings;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.LocalConnect;
import io.shoveler.stack.LocalKafka;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.LocalS3;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.WorkerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ClassicGroupDescription;
import org.apache.kafka.common.ClassicGroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * Dedicated servers for fault injection: two Postgres servers, a broker, two workers and an S3
 * store. The sinks connect to the target server and to the store through fault-injecting proxies.
 */
final class FaultTestCluster implements AutoCloseable {
  static final String SOURCE_NAME = "bank";
  static final int SINK_TASK_COUNT = 3;

  private static final String LAKE_DATA_PATH = "s3://bucket/lake/";
  private static final String CONNECT_GROUP_ID = "cluster";
  private static final String SESSION_TIMEOUT_MS = "4000";

  final LocalPostgres source;
  final LocalPostgres target;
  final LocalKafka kafka;
  final List<LocalConnect> workers;
  final FaultInjectingProxy targetProxy;
  final FaultInjectingProxy objectStoreProxy;

  private final Closer closer = Closer.create();
  private final LocalS3 s3Server = new LocalS3("bucket", "key", "secret");

  FaultTestCluster() throws Exception {
    ExecutorService startupExecutor = Executors.newCachedThreadPool();
    Future<LocalPostgres> sourceFuture =
        startupExecutor.submit(() -> LocalPostgres.start(Map.of("wal_sender_timeout", "10s")));
    Future<LocalPostgres> targetFuture = startupExecutor.submit(() -> LocalPostgres.start());
    // A killed broker can register again only after its previous session has expired.
    kafka =
        LocalKafka.start(
            Map.of(
                "broker.session.timeout.ms",
                "3000",
                "broker.heartbeat.interval.ms",
                "300",
                "auto.create.topics.enable",
                "false"));
    WorkerOptions options =
        WorkerOptions.DEFAULT
            .withJvmOption("-XX:TieredStopAtLevel=1")
            .withJvmOption("-Daws.disableEc2Metadata=true")
            .withSetting("group.id", CONNECT_GROUP_ID)
            .withSetting("session.timeout.ms", SESSION_TIMEOUT_MS)
            .withSetting("consumer.session.timeout.ms", SESSION_TIMEOUT_MS)
            // Limits how long a consumer tries to commit the offset of a deleted partition.
            .withSetting("consumer.default.api.timeout.ms", "3000")
            .withSetting("producer.metadata.max.age.ms", "500")
            .withPlugin(ProjectPaths.getPluginArchive());
    Future<LocalConnect> secondWorkerFuture =
        startupExecutor.submit(() -> LocalConnect.start(kafka, options));
    startupExecutor.shutdown();
    workers = List.of(LocalConnect.start(kafka, options), secondWorkerFuture.get());
    source = sourceFuture.get();
    target = targetFuture.get();
    targetProxy = closer.register(new FaultInjectingProxy(target.getPort()));
    objectStoreProxy = closer.register(new FaultInjectingProxy(s3Server.getPort()));
    source.createDatabase(SOURCE_NAME);
    Stream.of(TargetType.values())
        .map(FaultTestCluster::getSinkName)
        .forEach(target::createDatabase);
  }

  /** Returns the name of the sink connector, which is also the name of its database. */
  static String getSinkName(TargetType targetType) {
    return "to_" + targetType.name().toLowerCase(Locale.ROOT);
  }

  static String getTopicName(String table) {
    return SOURCE_NAME + ".public." + table;
  }

  ConnectClient getConnectClient() {
    return workers.getFirst().getClient();
  }

  int countActiveWorkers() {
    return countStableGroupMembers(CONNECT_GROUP_ID);
  }

  int countActiveTasks(TargetType targetType) {
    return countStableGroupMembers("connect-" + getSinkName(targetType));
  }

  Map<String, String> buildSourceSettings() {
    return PipelineFixture.withOverrides(
        buildConnectorSettings(SOURCE_NAME, "io.shoveler.source.PostgresSourceConnector"),
        "database.hostname",
        source.getHost(),
        "database.port",
        Integer.toString(source.getPort()),
        "database.user",
        LocalPostgres.USER,
        "database.dbname",
        SOURCE_NAME,
        "schema.include.list",
        "public",
        "topic.prefix",
        SOURCE_NAME,
        "heartbeat.interval.ms",
        "1000",
        "retriable.restart.connector.wait.ms",
        "300",
        "producer.override.compression.type",
        "lz4");
  }

  Map<String, String> buildSinkSettings(TargetType targetType) {
    Map<String, String> settings =
        PipelineFixture.withOverrides(
            buildConnectorSettings(getSinkName(targetType), targetType.connectorClass),
            "topics.regex",
            SOURCE_NAME + "\\..*|__debezium-heartbeat\\..*",
            "tasks.max",
            Integer.toString(SINK_TASK_COUNT),
            "connection.url",
            "jdbc:postgresql://127.0.0.1:" + targetProxy.getPort() + "/" + getSinkName(targetType),
            "connection.username",
            LocalPostgres.USER,
            "history.tables",
            String.join(",", BankWorkload.KEYED_TABLES));
    BankWorkload.STREAM_TABLES.forEach(
        (name, query) -> settings.put("stream.table." + name + ".query", query));
    settings.put("stream.table.turnover.schedule", "300ms");
    return targetType == TargetType.POSTGRES
        ? settings
        : PipelineFixture.withOverrides(
            settings,
            "ducklake.data.path",
            LAKE_DATA_PATH,
            "ducklake.s3.endpoint",
            "http://127.0.0.1:" + objectStoreProxy.getPort(),
            "ducklake.s3.access.key.id",
            "key",
            "ducklake.s3.secret.access.key",
            "secret",
            // Low thresholds make faults coincide with direct Parquet writes, flushes and
            // compactions.
            "ducklake.inline.max.rows",
            "60",
            "ducklake.flush.rows",
            "400");
  }

  PostgresConnection openSource() {
    return PipelineFixture.openConnection(source.getJdbcUrl(SOURCE_NAME));
  }

  /**
   * Connects to the target database, bypassing the proxy. For a lake, this is the catalog database.
   */
  PostgresConnection openTarget(TargetType targetType) {
    return PipelineFixture.openConnection(target.getJdbcUrl(getSinkName(targetType)));
  }

  LakeReader openLake() {
    return LakeReader.open(
        new DatabaseSettings(target.getJdbcUrl(getSinkName(TargetType.LAKE)), null, null),
        LakeSettings.of("public", LAKE_DATA_PATH)
            .withS3(new S3Settings(s3Server.getEndpoint(), null, "key", "secret")));
  }

  /**
   * Saves the worker and target logs to {@code outputDirectory}, because the servers delete their
   * directories on close.
   */
  void saveLogs(Path outputDirectory) throws IOException {
    Files.createDirectories(outputDirectory);
    for (LocalConnect worker : workers) {
      Files.write(
          outputDirectory.resolve("worker-" + worker.getUri().getPort() + ".log"),
          Files.readAllBytes(worker.getLogFile()));
    }
    Files.write(outputDirectory.resolve("target.log"), Files.readAllBytes(target.getLogFile()));
  }

  @Override
  public void close() throws Exception {
    try (source;
        target;
        kafka;
        s3Server;
        closer) {
      workers.forEach(LocalConnect::close);
    }
  }

  /**
   * Returns the group's member count, or 0 unless the group is stable. Connect's status API is
   * unreliable for this: when two workers have run the same task, the worker that releases it
   * writes the last status record, which is never corrected.
   */
  private int countStableGroupMembers(String group) {
    try (Admin admin = kafka.createAdmin()) {
      ClassicGroupDescription description =
          Futures.getUnchecked(admin.describeClassicGroups(List.of(group)).all()).get(group);
      return description.state() == ClassicGroupState.STABLE ? description.members().size() : 0;
    } catch (UncheckedExecutionException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return 0;
      }
      throw e;
    }
  }

  private static Map<String, String> buildConnectorSettings(String name, String connectorClass) {
    return Map.of(
        "name",
        name,
        "connector.class",
        connectorClass,
        "key.converter",
        PipelineFixture.FAST_JSON_CONVERTER,
        "value.converter",
        PipelineFixture.FAST_JSON_CONVERTER);
  }
}
