package io.shoveler.engine.apply;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetTransaction;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.engine.target.postgres.PostgresTarget;
import io.shoveler.stack.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tests that age-based cleanup removes only expired history versions and tombstones, and that a
 * replay does not restore them.
 */
class RetentionCleanupTest {
  enum CleanupTargetType {
    POSTGRES,
    LAKE
  }

  private static final SourceTable TABLE =
      new SourceTable(
          new SourceTableId("test", "test", "public", "t"),
          RecordFormat.SHOVELER,
          1,
          List.of(
              new SourceColumn(1, "id", ColumnType.INT64, true, null, false),
              new SourceColumn(2, "v", ColumnType.TEXT, false, null, false)),
          List.of("id"),
          false,
          null);
  private static final List<KafkaPartition> PARTITIONS =
      List.of(new KafkaPartition("t", 0), new KafkaPartition("t", 1));
  private static LocalPostgres postgres;

  @TempDir Path dataDirectory;
  private final Instant testStartTime = Instant.now();
  private PostgresConnection database;
  private Supplier<Target> targetFactory;
  private ApplyWorker worker;
  private long offset;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start();
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @AfterEach
  void tearDown() {
    worker.close();
    database.close();
  }

  @ParameterizedTest
  @EnumSource
  void expiresClosedVersionsAndIgnoresTheirReplay(CleanupTargetType targetType) {
    startWorker(targetType, Duration.ofDays(10));
    List<ChangeEvent> changes =
        List.of(
            createChangeOnDay(-30, Operation.INSERT, 1, "expired"),
            createChangeOnDay(-29, Operation.INSERT, 2, "old but current"),
            createChangeOnDay(-28, Operation.INSERT, 3, "deleted long ago"),
            createChangeOnDay(-27, Operation.INSERT, 4, "first life"),
            createChangeOnDay(-22, Operation.DELETE, 3, ""),
            createChangeOnDay(-21, Operation.DELETE, 4, ""),
            createChangeOnDay(-20, Operation.UPDATE, 1, "closed lately"),
            createChangeOnDay(-5, Operation.UPDATE, 1, "current"),
            createChangeOnDay(-4, Operation.INSERT, 4, "second life"));
    changes.forEach(change -> applyChange(0, change));
    assertThat(readHistoryValues()).hasSize(7);

    worker.runMaintenance(true);
    List<String> expectedVersions =
        List.of("closed lately", "current", "old but current", "second life");
    assertThat(readHistoryValues()).isEqualTo(expectedVersions);
    assertThat(countStateRows("history_ends")).isZero();

    for (ChangeEvent change : changes) {
      applyChange(0, change);
      assertThat(readHistoryValues()).isEqualTo(expectedVersions);
    }
    applyChange(1, createChangeOnDay(-15, Operation.UPDATE, 1, "late"));
    assertThat(readHistoryValues()).contains("late");
    assertThat(readMirrorValues()).containsExactly("current", "old but current", "second life");
  }

  @ParameterizedTest
  @EnumSource
  void deletesOldTombstonesBelowLowWaterMark(CleanupTargetType targetType) {
    startWorker(targetType, null);
    ChangeEvent firstInsert = createChangeOnDay(-9, Operation.INSERT, 1, "one");
    ChangeEvent secondInsert = createChangeOnDay(-8, Operation.INSERT, 2, "two");
    applyChange(0, firstInsert);
    applyChange(0, secondInsert);
    applyChange(0, createChangeOnDay(-7, Operation.DELETE, 1, ""));
    applyChange(1, createChangeOnDay(-6, Operation.INSERT, 3, "three"));
    applyChange(0, createChangeOnDay(-4, Operation.DELETE, 2, ""));

    worker.runMaintenance(true);
    assertThat(countStateRows("tombstones"))
        .as("both tombstones are below the minimum age")
        .isEqualTo(2);
    database.execute("UPDATE shoveler.tombstones SET written_at = written_at - interval '1 day'");
    worker.runMaintenance(true);
    assertThat(countStateRows("tombstones"))
        .as("partition 1 has passed only one tombstone")
        .isEqualTo(1);

    applyChange(0, firstInsert);
    applyChange(0, secondInsert);
    applyChange(1, createChangeOnDay(-5, Operation.INSERT, 4, "behind"));
    applyChange(1, createChangeOnDay(-3, Operation.INSERT, 1, "back"));
    worker.runMaintenance(true);
    assertThat(countStateRows("tombstones")).isZero();
    applyChange(0, secondInsert);
    assertThat(readMirrorValues()).containsExactly("back", "behind", "three");
    assertThat(readHistoryValues()).containsExactly("back", "behind", "one", "three", "two");
  }

  private void startWorker(CleanupTargetType targetType, Duration retention) {
    DatabaseSettings settings = new DatabaseSettings(postgres.createDatabase(), null, null);
    database = settings.connect();
    targetFactory =
        targetType == CleanupTargetType.POSTGRES
            ? PostgresTarget::new
            : () -> new LakeTarget(settings, LakeSettings.of("public", dataDirectory.toString()));
    TableSettings historySettings =
        new TableSettings(Map.of(), Set.of(), Map.of(), Map.of(), List.of(), false, true);
    worker =
        new ApplyWorker(
            new EngineSettings(
                "sink",
                settings,
                (_, _) -> new TableName("public", "t"),
                (_, _) -> historySettings,
                retention),
            targetFactory.get(),
            MirrorObserver.NONE,
            InstantSource.system(),
            Ticker.systemTicker());
    worker.acquirePartitions(PARTITIONS);
  }

  private ChangeEvent createChangeOnDay(int dayOffset, Operation operation, long id, String value) {
    Object[] values = {id, value};
    boolean isDelete = operation == Operation.DELETE;
    return new ChangeEvent(
        TABLE,
        operation,
        new Position(1, 100 + dayOffset, 0),
        Temporals.toMicros(testStartTime.plus(Duration.ofDays(dayOffset))),
        RowIdEncoder.of(List.of(ColumnType.INT64), new Object[] {id}),
        isDelete ? values : null,
        isDelete ? null : values,
        null,
        null);
  }

  private void applyChange(int partition, ChangeEvent change) {
    worker.applyRecords(
        List.of(new DecodedRecord(PARTITIONS.get(partition), ++offset, List.of(change), null)),
        RecordFailurePolicy.FAIL_TASK);
  }

  private long countStateRows(String table) {
    return database
        .queryFirst("SELECT count(*) FROM shoveler." + table, row -> row.getLong(1))
        .orElseThrow();
  }

  private List<String> readMirrorValues() {
    return readSortedValues(definition -> definition.mirrorSchema().toLayout());
  }

  private List<String> readHistoryValues() {
    return readSortedValues(definition -> definition.historySchema().toLayout());
  }

  private List<String> readSortedValues(Function<TableDefinition, TableLayout> layoutSelector) {
    TableLayout layout =
        database
            .queryFirst(
                "SELECT definition FROM shoveler.table_states WHERE table_name = 't'",
                row ->
                    layoutSelector.apply(Json.deserialize(row.getString(1), TableDefinition.class)))
            .orElseThrow();
    List<String> values = new ArrayList<>();
    StatementBatch beginBatch = database.newBatch().add("BEGIN");
    try (Target target = targetFactory.get();
        TargetTransaction transaction =
            target.beginTransaction(database, beginBatch, List.of(layout.name()))) {
      beginBatch.execute();
      transaction
          .openTable(layout)
          .scanRowsBelow(Position.MAX, row -> values.add((String) row.values()[1]));
    }
    database.execute("ROLLBACK");
    return values.stream().sorted().toList();
  }
}
