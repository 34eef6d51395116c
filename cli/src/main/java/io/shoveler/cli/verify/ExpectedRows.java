package io.shoveler.cli.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.TypeKind;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.schema.MirrorColumn;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.schema.RowProjection;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.schema.TypeChangeConverter;
import io.shoveler.engine.target.MirrorRow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts source rows to the rows that the target is expected to return. */
final class ExpectedRows {
  /**
   * The expected target row for one source row version.
   *
   * @param row contains only the id and the key if the target cannot store the row
   * @param incompatibility why the target cannot store the row; null if it can
   */
  record ExpectedRow(String version, MirrorRow row, @Nullable String incompatibility) {}

  private static final int MAX_BATCH_ROWS = 5000;
  private static final long MAX_BATCH_BYTES = 16 << 20;

  private final MirrorSchema mirrorSchema;
  private final RowProjection projection;

  /**
   * The columns whose configured type makes Postgres normalize their text representation, as jsonb
   * does.
   */
  private final List<Integer> normalizedColumnIndexes;

  ExpectedRows(MirrorSchema mirrorSchema, SourceTable sourceTable, TableSettings settings) {
    this.mirrorSchema = mirrorSchema;
    projection = new RowProjection(sourceTable, mirrorSchema, settings);
    normalizedColumnIndexes =
        IntStream.range(0, mirrorSchema.columns().size())
            .filter(columnIndex -> {
              MirrorColumn column = mirrorSchema.columns().get(columnIndex);
              TypeKind kind = column.targetColumn().type().getBaseType().kind();
              return settings.columnTypes().containsKey(column.sourceName())
                  && kind.isText()
                  && kind != TypeKind.TEXT;
            })
            .boxed()
            .toList();
  }

  void readRows(
      PostgresConnection database,
      Consumer<BiConsumer<String, ChangeEvent>> sourceScan,
      Consumer<ExpectedRow> consumer) {
    List<ExpectedRow> batch = new ArrayList<>();
    AtomicLong batchBytes = new AtomicLong();
    Runnable flush =
        () -> {
          normalizedColumnIndexes.forEach(
              columnIndex -> normalizeText(database, batch, columnIndex));
          batch.forEach(consumer);
          batch.clear();
          batchBytes.set(0);
        };
    sourceScan.accept((version, change) -> {
      batch.add(toExpectedRow(version, change));
      if (batchBytes.addAndGet(change.estimateSizeBytes()) > MAX_BATCH_BYTES
          || batch.size() >= MAX_BATCH_ROWS) {
        flush.run();
      }
    });
    flush.run();
  }

  private ExpectedRow toExpectedRow(String version, ChangeEvent change) {
    RowId id = requireNonNullElse(change.rowId(), TableComparison.NO_ID);
    try {
      return new ExpectedRow(
          version,
          new MirrorRow(
              id, Position.ZERO, 0, projection.projectValues(requireNonNull(change.after()))),
          null);
    } catch (BadDataException e) {
      @Nullable Object[] values = new Object[mirrorSchema.toLayout().columns().size()];
      for (int columnId : mirrorSchema.keyColumnIds()) {
        MirrorColumn column = mirrorSchema.columns().get(mirrorSchema.indexOfColumn(columnId));
        Object value =
            requireNonNull(change.after())[change.table().indexOfColumn(column.sourceName())];
        values[mirrorSchema.indexOfColumn(columnId)] =
            TypeChangeConverter.convertOrNull(
                requireNonNull(value), column.sourceType(), column.targetColumn().type());
      }
      return new ExpectedRow(version, new MirrorRow(id, Position.ZERO, 0, values), e.getMessage());
    }
  }

  private void normalizeText(
      PostgresConnection database, List<ExpectedRow> batch, int columnIndex) {
    ColumnType type = mirrorSchema.columns().get(columnIndex).targetColumn().type();
    List<MirrorRow> rows =
        batch.stream()
            .map(ExpectedRow::row)
            .filter(row -> row.values()[columnIndex] != null)
            .toList();
    List<String> normalizedValues =
        database.queryRows(
            "SELECT concat(v::%s) FROM unnest(?::text[]) WITH ORDINALITY t(v, n) ORDER BY n"
                .formatted(type.toSql()),
            row -> row.getString(1),
            (Object) ColumnArrays.of(type, rows, row -> row.values()[columnIndex]));
    for (int i = 0; i < rows.size(); i++) {
      rows.get(i).values()[columnIndex] = normalizedValues.get(i);
    }
  }
}
