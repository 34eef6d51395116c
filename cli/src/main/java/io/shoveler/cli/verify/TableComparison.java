package io.shoveler.cli.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.shoveler.cli.verify.ExpectedRows.ExpectedRow;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.LockedTable;
import io.shoveler.engine.apply.TablePlan;
import io.shoveler.engine.apply.TransactionRunner;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table with an MVCC snapshot of its source table. The target must have applied every
 * change that is visible in the snapshot, and the snapshot must include every change before {@code
 * startPosition}. A target row below that position must then equal the snapshot's row. Any other
 * target row was written concurrently by the change stream.
 */
public final class TableComparison {
  static final RowId NO_ID = new RowId(new byte[0]);
  private static final int MAX_ROWS_IN_MEMORY = 500_000;

  /** Receives progress and results while the comparison runs. */
  public interface ComparisonListener {
    /** Called for each row that is read from the source or the target. */
    void onRowRead();

    void onDifference(RowDifference difference);
  }

  /**
   * The outcome of a comparison.
   *
   * @param changedRowCount the number of rows that could not be compared because they changed
   *     concurrently
   * @param invalidatedStreamTables the stream tables that need a full refresh after a repair
   */
  public record ComparisonResult(
      long rowCount, long changedRowCount, Set<TableName> invalidatedStreamTables) {}

  /** Identifies a target row for a later lookup. Serialized as JSON in a temporary file. */
  record TargetRowHandle(
      @JsonProperty("id") byte[] id, @JsonProperty("key") List<@Nullable String> key) {}

  private final DatabaseSettings settings;
  private final Target target;
  private final MirroredTableState state;
  private final MirrorSchema mirrorSchema;
  private final TableLayout layout;
  private final boolean keyed;
  private final ExpectedRows expectedRows;
  private final SourceRowSnapshot sourceSnapshot;
  private final Position startPosition;
  private final ComparisonListener listener;
  private final Set<TableName> invalidatedStreamTables = new LinkedHashSet<>();
  private MismatchCandidates candidates;
  private long rowCount;
  private long changedRowCount;

  /**
   * Prepares a comparison.
   *
   * @param plan the plan of an existing table
   */
  public TableComparison(
      DatabaseSettings settings,
      Target target,
      TablePlan plan,
      SourceTable sourceTable,
      SourceRowSnapshot sourceSnapshot,
      Position startPosition,
      ComparisonListener listener) {
    this.settings = settings;
    this.target = target;
    this.sourceSnapshot = sourceSnapshot;
    this.startPosition = startPosition;
    this.listener = listener;
    state = requireNonNull(plan.existingState());
    mirrorSchema = requireNonNull(state.definition()).mirrorSchema();
    layout = mirrorSchema.toLayout();
    keyed = mirrorSchema.identity() == RowIdentity.KEY;
    expectedRows = new ExpectedRows(mirrorSchema, sourceTable, plan.settings());
    candidates = new MismatchCandidates(keyed);
  }

  /**
   * Compares all rows, and optionally repairs the differences.
   *
   * @param repairTimeMicros the source timestamp for repaired rows; null to disable repair
   */
  public ComparisonResult compareRows(@Nullable Long repairTimeMicros) {
    try (KeyRangeChecksums checksums = new KeyRangeChecksums(MAX_ROWS_IN_MEMORY);
        LockedTable lockedTable = new LockedTable(settings, target, state)) {
      scanBothSides(checksums);
      checksums.forEachKeyInMismatchedRanges(group -> {
        changedRowCount += candidates.addKeyGroup(group);
        if (candidates.isFull()) {
          recheckCandidates(lockedTable, repairTimeMicros);
        }
      });
      if (!candidates.isEmpty()) {
        recheckCandidates(lockedTable, repairTimeMicros);
      }
      return new ComparisonResult(rowCount, changedRowCount, invalidatedStreamTables);
    }
  }

  private void scanBothSides(KeyRangeChecksums checksums) {
    try (PostgresConnection database = settings.connect()) {
      beginReadOnlyTransaction(database);
      target.scanTable(
          database,
          layout,
          row -> {
            listener.onRowRead();
            if (mirrorSchema.deletedAtColumn() == null
                || row.values()[mirrorSchema.columns().size()] == null) {
              checksums.addFingerprint(fingerprintTargetRow(row));
            }
          });
      expectedRows.readRows(
          database,
          sourceSnapshot::scanRows,
          row -> {
            listener.onRowRead();
            rowCount++;
            checksums.addFingerprint(fingerprintSourceRow(row));
          });
    }
  }

  private static void beginReadOnlyTransaction(PostgresConnection database) {
    database
        .newBatch()
        .add("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        .add(TransactionRunner.LOCAL_SETTINGS_SQL)
        .add("SET LOCAL enable_seqscan = on")
        .add("SET LOCAL idle_in_transaction_session_timeout = 0")
        .execute();
  }

  private RowFingerprint fingerprintSourceRow(ExpectedRow row) {
    HashCode digest =
        row.incompatibility() == null
            ? RowFingerprint.computeDigest(mirrorSchema.columns(), row.row().values())
            : Hashing.murmur3_128().hashString(row.version(), UTF_8);
    return new RowFingerprint(
        true,
        keyed ? row.row().id() : new RowId(digest.asBytes()),
        digest,
        false,
        row.row().estimateSizeBytes(),
        row.version().getBytes(UTF_8));
  }

  private RowFingerprint fingerprintTargetRow(MirrorRow row) {
    HashCode digest = RowFingerprint.computeDigest(mirrorSchema.columns(), row.values());
    // The stored row id is unreliable: another writer may have changed the key or inserted the row.
    RowId key =
        keyed
            ? requireNonNullElse(mirrorSchema.computeRowId(row.values()), NO_ID)
            : new RowId(digest.asBytes());
    List<@Nullable String> keyText = new ArrayList<>();
    for (int columnIndex : layout.keyIndexes()) {
      Object value = row.values()[columnIndex];
      keyText.add(
          value == null
              ? null
              : ColumnValues.formatValue(layout.columns().get(columnIndex).type(), value));
    }
    return new RowFingerprint(
        false,
        key,
        digest,
        !startPosition.isAfter(row.position()),
        row.estimateSizeBytes(),
        Json.serialize(new TargetRowHandle(row.id().getBytes(), keyText)).getBytes(UTF_8));
  }

  private MirrorRow createLookupRow(RowFingerprint fingerprint) {
    TargetRowHandle handle =
        Json.deserialize(new String(fingerprint.handle(), UTF_8), TargetRowHandle.class);
    @Nullable Object[] values = new Object[layout.columns().size()];
    for (int i = 0; i < handle.key().size(); i++) {
      int columnIndex = layout.keyIndexes().get(i);
      String text = handle.key().get(i);
      values[columnIndex] =
          text == null
              ? null
              : ColumnValues.parseValue(layout.columns().get(columnIndex).type(), text);
    }
    return new MirrorRow(
        target.looksUpByKey(layout) ? fingerprint.key() : new RowId(handle.id()),
        Position.ZERO,
        0,
        values);
  }

  private void recheckCandidates(LockedTable lockedTable, @Nullable Long repairTimeMicros) {
    MismatchRechecker completedRechecker =
        lockedTable.runInTransaction((transaction, context) -> {
          MismatchRechecker rechecker = new MismatchRechecker(context, startPosition);
          rechecker.recheckExtraRows(
              candidates.extraTargetRows.stream().map(this::createLookupRow).toList());
          rechecker.recheckUnmatchedRows(
              candidates.unmatchedSourceRows, readUnchangedSourceRows(transaction.database()));
          if (repairTimeMicros != null && !rechecker.differences.isEmpty()) {
            new RowRepairer(
                    transaction.target(),
                    context,
                    requireNonNull(state.definition()),
                    startPosition,
                    repairTimeMicros)
                .repairRows(rechecker.extraRows, rechecker.missingRows, rechecker.differingRows);
            invalidatedStreamTables.addAll(
                LockedTable.invalidateStreamTables(
                    transaction.database(), target.getId(), state.name()));
          }
          return rechecker;
        });
    changedRowCount += completedRechecker.changedRowCount;
    completedRechecker.differences.forEach(listener::onDifference);
    candidates = new MismatchCandidates(keyed);
  }

  private Map<String, ExpectedRow> readUnchangedSourceRows(PostgresConnection database) {
    Set<String> versions =
        candidates.unmatchedSourceRows.stream()
            .flatMap(group -> group.versions().stream())
            .collect(toSet());
    Map<String, ExpectedRow> rowsByVersion = new HashMap<>();
    expectedRows.readRows(
        database,
        consumer -> sourceSnapshot.readUnchangedRows(versions, consumer),
        row -> rowsByVersion.put(row.version(), row));
    return rowsByVersion;
  }
}
