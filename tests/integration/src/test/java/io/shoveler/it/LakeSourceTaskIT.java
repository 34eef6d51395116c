package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.reflect.Reflection;
import io.shoveler.core.Position;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.store.FileStore;
import io.shoveler.ducklake.store.LocalFileStore;
import io.shoveler.source.DuckLakeSourceTask;
import io.shoveler.source.ducklake.LakeOffset;
import io.shoveler.stack.LocalS3;
import io.shoveler.stack.Poller;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Drives the lake source task directly, to restart it at specific records, which a worker cannot
 * do.
 */
@RequiresOracle
class LakeSourceTaskIT {
  @TempDir Path dataDirectory;

  private final List<SourceRecord> records = new ArrayList<>();
  private String catalogUrl;
  private DuckDbClient duckDb;
  private DuckLakeSourceTask task;
  private SourceRecord lastPolledRecord;

  @BeforeEach
  void setUp() {
    catalogUrl = SharedStack.getPostgres().createDatabase();
    duckDb = ReferenceDuckDb.attachLake(catalogUrl, dataDirectory);
  }

  @AfterEach
  void tearDown() {
    if (task != null) {
      task.stop();
    }
    if (duckDb != null) {
      duckDb.close();
    }
  }

  @Test
  void resumesSnapshotAndKeepsPositionsAfterRestart() {
    duckDb.executeStatements("CREATE TABLE t AS SELECT i AS id, 'a' AS v FROM range(52000) r (i)");
    restartTask(null);
    pollEvents(51_000);
    SourceRecord lastCommittedRecord = records.get(50_500);
    duckDb.executeStatements("UPDATE t SET v = 'b' WHERE id < 100");
    restartTask(lastCommittedRecord);
    pollEvents(2001 + 100);
    assertThat(describeEvent(records.getFirst())).isEqualTo("r null 49999a");
    assertThat(getSourceStruct(records.get(2000)).getString("notes")).contains("ends");
    assertThat(describeEvent(records.get(2001))).isEqualTo("u 0a 0b");
    List<Position> positions = getPositions();
    assertThat(positions).isSorted().doesNotHaveDuplicates();

    restartTask(records.get(2050));
    pollEvents(100);
    assertThat(getPositions()).isEqualTo(positions.subList(2001, 2101));
    duckDb.executeStatements("DELETE FROM t WHERE id = 5");
    restartTask(records.get(99));
    assertThat(pollEvents(1)).containsExactly("d 5b null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"(7, 'twin')", "(1000, 'twin')", "(NULL, 'twin')"})
  void failsOnNullOrDuplicateIdColumns(String row) {
    duckDb.executeStatements("CREATE TABLE t AS SELECT i AS id, 'a' AS v FROM range(20) r (i)");
    restartTask(null, "table.main.t.id-columns", "id");
    pollEvents(20);
    duckDb.executeStatements(
        "BEGIN",
        "DELETE FROM t WHERE id = 3",
        "INSERT INTO t VALUES (3, 'b'), (1000, 'c')",
        "COMMIT");
    assertThat(pollEvents(2)).containsExactly("u 3a 3b", "c null 1000c");
    duckDb.executeStatements("INSERT INTO t VALUES " + row);
    assertThatThrownBy(() -> pollEvents(1))
        .hasMessageContainingAll("main.t", "NULL or the same", "table.main.t.id-columns");

    duckDb.executeStatements("DELETE FROM t WHERE v = 'twin'");
    restartTask(Iterables.getLast(records), "table.main.t.id-columns", "id");
    assertThat(pollEvents(21))
        .allMatch(event -> event.startsWith("r "))
        .contains("r null 7a", "r null 1000c");
  }

  @Tag("long")
  @Test
  void detectsChangedOrDuplicateRowIds() {
    String insert = "INSERT INTO t SELECT i, 'a' FROM range(%d, %d) r (i)";
    duckDb.executeStatements(
        "CREATE TABLE t (id int, v varchar)", insert.formatted(0, 20), insert.formatted(20, 40));
    restartTask(null);
    pollEvents(40);
    duckDb.executeStatements(
        "CALL ducklake_merge_adjacent_files('lake')", "UPDATE t SET v = 'b' WHERE id < 15");
    assertThat(pollEvents(15)).hasSize(15).allMatch(event -> event.startsWith("u "));
    duckDb.executeStatements(insert.formatted(40, 60));
    pollEvents(20);
    duckDb.executeStatements("CALL ducklake_merge_adjacent_files('lake')");
    assertThat(pollEvents(60)).allMatch(event -> event.startsWith("r "));

    for (int firstId : List.of(100, 200)) {
      duckDb.executeStatements(
          "BEGIN",
          insert.formatted(firstId, firstId + 20),
          "UPDATE t SET v = 'c' WHERE id >= " + firstId,
          "COMMIT");
    }
    assertThatThrownBy(() -> pollEvents(40))
        .hasMessageContainingAll("same row id", "table.main.t.id-columns");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void snapshotsRecreatedLakeWithHigherPositions(boolean dropTableFirst) {
    duckDb.executeStatements("CREATE TABLE t AS SELECT 1 AS id, 'a' AS v", "UPDATE t SET v = 'b'");
    restartTask(null, "heartbeat.interval.ms", "1");
    pollEvents(1);
    Position previousPosition = getPositions().getFirst();
    if (dropTableFirst) {
      duckDb.executeStatements("DROP TABLE t");
      pollUntil(() -> LakeOffset.from(lastPolledRecord.sourceOffset()).tables().isEmpty());
    }
    duckDb.close();
    catalogUrl = SharedStack.getPostgres().createDatabase();
    duckDb = ReferenceDuckDb.attachLake(catalogUrl, dataDirectory);
    duckDb.executeStatements("CREATE TABLE t AS SELECT 2 AS id, 'c' AS v");
    restartTask(lastPolledRecord);
    assertThat(pollEvents(1)).containsExactly("r null 2c");
    assertThat(getPositions().getFirst()).isGreaterThan(previousPosition);
  }

  @Test
  void completesSnapshotAfterFileCleanup() {
    duckDb.executeStatements(
        "CREATE TABLE t AS SELECT i AS id, 'a' AS v FROM range(12000) r (i)",
        "INSERT INTO t SELECT i, 'b' FROM range(12000, 12100) r (i)");
    restartTask(null, "table.t.id-columns", "id");
    pollEvents(1);
    duckDb.executeStatements(
        "CALL ducklake_merge_adjacent_files('lake')",
        "CALL ducklake_cleanup_old_files('lake', cleanup_all => true)");
    pollUntil(() -> describeEvent(Iterables.getLast(records)).equals("r null 12099b"));
    assertThat(records.stream().map(LakeSourceTaskIT::describeEvent).distinct()).hasSize(12_100);
  }

  @Test
  void readsS3LakeAndFailsOnMissingFile() throws Exception {
    duckDb.executeStatements("CREATE TABLE t AS SELECT i AS id, 'a' AS v FROM range(100) r (i)");
    try (LocalS3 server = new LocalS3("bucket", "key", "secret");
        PostgresConnection database = new DatabaseSettings(catalogUrl, null, null).connect()) {
      String[] settings = {
        "ducklake.s3.endpoint", server.getEndpoint(),
        "ducklake.s3.access.key.id", "key",
        "ducklake.s3.secret.access.key", "secret"
      };
      // DuckDB needs its httpfs extension for S3, so it keeps writing to the local directory.
      database.execute(
          "UPDATE ducklake_metadata SET value = 's3://bucket/' WHERE key = 'data_path'");
      uploadDataFiles(server);
      restartTask(null, settings);
      assertThat(pollEvents(100)).hasSize(100).endsWith("r null 99a");

      task.stop();
      duckDb.executeStatements("UPDATE t SET v = 'b' WHERE id < 50");
      uploadDataFiles(server);
      restartTask(lastPolledRecord, settings);
      assertThat(pollEvents(50)).hasSize(50).startsWith("u 0a 0b").endsWith("u 49a 49b");

      duckDb.executeStatements("UPDATE t SET v = 'not uploaded'");
      assertThatThrownBy(() -> pollEvents(1))
          .hasMessageContainingAll("s3://bucket/main/t/", "missing");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1?password=planted", "me:planted@127.0.0.1/lake"})
  void rejectsMalformedUrlWithoutLoggingIt(String address) {
    Logger driverLogger = Logger.getLogger("org.postgresql");
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
    driverLogger.addHandler(handler);
    try {
      restartTask(null, "connection.url", "jdbc:postgresql://" + address);
      assertThatThrownBy(() -> pollEvents(1)).hasMessageContaining("connection.url");
    } finally {
      driverLogger.removeHandler(handler);
      handler.close();
    }
    assertThat(log.toString(UTF_8)).doesNotContain("planted");
  }

  private void uploadDataFiles(LocalS3 server) throws IOException {
    for (FileStore.StoredFileInfo storedFile :
        new LocalFileStore().listFiles(dataDirectory.toString())) {
      Path file = Path.of(storedFile.location());
      Path object = server.getBucketDirectory().resolve(dataDirectory.relativize(file));
      Files.createDirectories(object.getParent());
      Files.write(object, Files.readAllBytes(file));
    }
  }

  /**
   * Starts a new task from the offset of {@code lastCommittedRecord}, or without an offset if that
   * is null.
   */
  private void restartTask(SourceRecord lastCommittedRecord, String... overrides) {
    if (task != null) {
      task.stop();
    }
    records.clear();
    task = new DuckLakeSourceTask();
    task.initialize(
        createTaskContext(
            lastCommittedRecord == null
                ? null
                : new HashMap<>(lastCommittedRecord.sourceOffset())));
    task.start(
        PipelineFixture.withOverrides(
            Map.of("connection.url", catalogUrl, "topic.prefix", "lake"), overrides));
  }

  /** Polls at least {@code minCount} more change events and returns their descriptions. */
  private List<String> pollEvents(int minCount) {
    int initialCount = records.size();
    pollUntil(() -> records.size() >= initialCount + minCount);
    return records.stream().skip(initialCount).map(LakeSourceTaskIT::describeEvent).toList();
  }

  private void pollUntil(BooleanSupplier condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .atMost(Poller.DEFAULT_TIMEOUT)
        .until(() -> {
          for (SourceRecord record : requireNonNullElse(task.poll(), List.<SourceRecord>of())) {
            task.commitRecord(
                record, new RecordMetadata(new TopicPartition(record.topic(), 0), 0, 0, 0, 0, 0));
            lastPolledRecord = record;
            if (record.topic().equals("lake.main.t")) {
              records.add(record);
            }
          }
          return condition.getAsBoolean();
        });
  }

  private List<Position> getPositions() {
    return records.stream()
        .map(record -> Position.parse(getSourceStruct(record).getString("position")))
        .toList();
  }

  private static Struct getSourceStruct(SourceRecord record) {
    return ((Struct) record.value()).getStruct("source");
  }

  private static String describeEvent(SourceRecord record) {
    Struct event = (Struct) record.value();
    return Stream.of("before", "after")
        .map(event::getStruct)
        .map(row -> row == null ? "null" : row.get("id") + row.getString("v"))
        .collect(joining(" ", event.get("op") + " ", ""));
  }

  private static SourceTaskContext createTaskContext(Map<String, Object> offset) {
    OffsetStorageReader offsets =
        new OffsetStorageReader() {
          @Override
          public <T> Map<String, Object> offset(Map<String, T> partition) {
            return offset;
          }

          @Override
          public <T> Map<Map<String, T>, Map<String, Object>> offsets(
              Collection<Map<String, T>> partitions) {
            return Maps.toMap(partitions, _ -> offset);
          }
        };
    return Reflection.newProxy(SourceTaskContext.class, (_, _, _) -> offsets);
  }
}
