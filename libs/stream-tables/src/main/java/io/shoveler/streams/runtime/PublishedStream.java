package io.shoveler.streams.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Splitter;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Hint;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.core.db.TypeCatalog;
import io.shoveler.engine.schema.ColumnNameAllocator;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One published stream table, within a transaction. Stream table rows may share a row id but lake
 * rows may not, so the lake's row id appends a digest of the row and the ordinal of the duplicate.
 *
 * @param isCurrent whether the lake table differs only in the rows listed in {@code
 *     shoveler.unpublished}
 * @param publishedLayout null until the lake table is created
 */
record PublishedStream(
    int streamId,
    TableName name,
    String buildSchema,
    boolean isCurrent,
    @Nullable PublishedLayout publishedLayout,
    InstantSource clock) {
  private static final int FETCH_SIZE = 5000;

  /**
   * The layout of the lake table. Stored as JSON.
   *
   * @param sourceColumns the stream table column for each lake column
   */
  record PublishedLayout(
      @JsonProperty("layout") TableLayout layout,
      @JsonProperty("sources") List<SourceColumn> sourceColumns) {}

  /** Returns stream table {@code name} if it is published, loaded, and LOADING or ACTIVE. */
  static Optional<PublishedStream> findPublished(
      PostgresConnection database, String target, TableName name, InstantSource clock) {
    return database.queryFirst(
        """
        SELECT id, build, published_build IS NOT DISTINCT FROM build, published_layout FROM shoveler.streams
        WHERE (target, table_schema, table_name) = (?, ?, ?) AND publish AND loaded AND status IN ('LOADING', 'ACTIVE')\
        """,
        row ->
            new PublishedStream(
                row.getInt(1),
                name,
                row.getString(2),
                row.getBoolean(3),
                row.getString(4) == null
                    ? null
                    : Json.deserialize(row.getString(4), PublishedLayout.class),
                clock),
        target,
        name.schema(),
        name.name());
  }

  boolean ownsTable() {
    return publishedLayout != null;
  }

  void createLakeTable(PostgresConnection database, Target lake, TargetTransaction transaction) {
    PublishedLayout expectedLayout = deriveLayout(database, lake);
    transaction.createTable(expectedLayout.layout);
    saveLayout(database, expectedLayout, null);
  }

  void publishDelta(PostgresConnection database, Target lake, TargetTransaction transaction) {
    PublishedLayout currentLayout = requireNonNull(publishedLayout);
    if (!isCurrent) {
      publishAllRows(database, transaction, currentLayout, deriveLayout(database, lake));
      return;
    }
    TargetTable table = transaction.openTable(currentLayout.layout);
    // An updated row is listed twice, hence DISTINCT. In row id order, a batch accesses few pages
    // and files.
    StatementBatch batch =
        database
            .newBatch()
            .add(
                "DECLARE changed NO SCROLL CURSOR FOR SELECT DISTINCT row_id FROM shoveler.unpublished WHERE stream_id = ? ORDER BY 1",
                streamId)
            .add("DELETE FROM shoveler.unpublished WHERE stream_id = ?", streamId);
    List<byte[]> changedRowIds = new ArrayList<>();
    do {
      changedRowIds.clear();
      batch
          .addQuery(
              "FETCH " + FETCH_SIZE + " FROM changed", row -> changedRowIds.add(row.getBytes(1)))
          .execute();
      if (!changedRowIds.isEmpty()) {
        replaceRows(database, table, currentLayout, changedRowIds);
      }
    } while (changedRowIds.size() == FETCH_SIZE);
    database.execute("CLOSE changed");
  }

  /** Replaces the lake rows for {@code rowIds} with the stream table's rows. */
  private void replaceRows(
      PostgresConnection database,
      TargetTable table,
      PublishedLayout currentLayout,
      List<byte[]> rowIds) {
    Set<RowId> staleRowIds = new HashSet<>(table.findPositionsByPrefix(rowIds).keySet());
    // OFFSET 0 forces an index lookup for each row id, regardless of statistics.
    String lookupSql =
        """
        unnest(?::bytea[]) c (id), LATERAL (SELECT * FROM %s s
          WHERE shoveler.id_probe(s._row_id) = shoveler.id_probe(c.id) AND s._row_id = c.id OFFSET 0) t\
        """
            .formatted(name.toSql());
    insertMissingRows(
        database,
        table,
        currentLayout,
        row -> !staleRowIds.remove(row),
        lookupSql,
        (Object) rowIds.toArray(byte[][]::new));
    table.writeRows(
        List.of(),
        List.of(),
        staleRowIds.stream()
            .map(row -> new MirrorRow(row, Position.ZERO, 0, new Object[0]))
            .toList());
  }

  /** Returns the message of {@code failure}, with its hint rewritten for a stream table. */
  String describeFailure(ShovelerException failure) {
    Hint hint = failure.getHint();
    return failure.formatMessage(
        switch (hint.kind()) {
          case OVERRIDE_COLUMN_TYPE -> hint.withSettingName("the query");
          case REVERT_LAKE_CHANGE ->
              Hint.of("Drop the lake table, and run shoveler stream refresh");
          case RESNAPSHOT, CHANGE_ID_COLUMNS, OTHER -> hint;
        });
  }

  private void publishAllRows(
      PostgresConnection database,
      TargetTransaction transaction,
      PublishedLayout currentLayout,
      PublishedLayout expectedLayout) {
    transaction.openTable(currentLayout.layout).deleteRowsBelow(Position.MAX);
    if (!currentLayout.layout.equals(expectedLayout.layout)) {
      transaction.alterTable(currentLayout.layout, expectedLayout.layout);
    }
    insertMissingRows(
        database,
        transaction.openTable(expectedLayout.layout),
        expectedLayout,
        _ -> true,
        name.toSql() + " t");
    database.execute("DELETE FROM shoveler.unpublished WHERE stream_id = ?", streamId);
    for (String event : List.of("INSERT NEW", "UPDATE NEW", "UPDATE OLD", "DELETE OLD")) {
      List<String> words = Splitter.on(' ').splitToList(event);
      database.executeVerbatim(
          "CREATE OR REPLACE TRIGGER shoveler_publish_%1$s_%2$s AFTER %1$s ON %3$s REFERENCING %2$s TABLE AS changed EXECUTE FUNCTION shoveler.note_unpublished('%4$s')"
              .formatted(words.get(0), words.get(1), name.toSql(), streamId));
    }
    saveLayout(database, expectedLayout, buildSchema);
  }

  /**
   * Inserts the rows of {@code fromClause} whose lake row id satisfies {@code isMissing}. The
   * clause must alias the stream table as {@code t}.
   */
  private void insertMissingRows(
      PostgresConnection database,
      TargetTable table,
      PublishedLayout publishedLayout,
      Predicate<RowId> isMissing,
      String fromClause,
      Object... parameters) {
    // Unlike a cast to text, concat uses the type's output function.
    String textArraySql =
        publishedLayout.sourceColumns.stream()
            .map(column ->
                "CASE WHEN num_nulls(t.%1$s) = 0 THEN concat(t.%1$s) END"
                    .formatted(Sql.quoteIdentifier(column.name())))
            .collect(joining(", ", "ARRAY[", "]::text[]"));
    StatementBatch batch =
        database
            .newBatch()
            .add(
                """
                DECLARE published NO SCROLL CURSOR FOR
                SELECT id || int4send((row_number() OVER (PARTITION BY id))::int), texts FROM (
                  SELECT id || substr(sha256(convert_to(texts::text, 'UTF8')), 1, 16) AS id, texts
                  FROM (SELECT t._row_id AS id, %s AS texts FROM %s OFFSET 0) found) digested\
                """
                    .formatted(textArraySql, fromClause),
                parameters);
    long nowMicros = Temporals.toMicros(clock.instant());
    AtomicInteger fetchedCount = new AtomicInteger();
    do {
      List<MirrorRow> rows = new ArrayList<>();
      fetchedCount.set(0);
      batch
          .addQuery(
              "FETCH " + FETCH_SIZE + " FROM published",
              result -> {
                fetchedCount.incrementAndGet();
                RowId row = new RowId(result.getBytes(1));
                if (isMissing.test(row)) {
                  rows.add(
                      new MirrorRow(
                          row,
                          new Position(0, nowMicros, 0),
                          nowMicros,
                          parseValues(publishedLayout, (String[]) result.getArray(2).getArray())));
                }
              })
          .execute();
      table.writeRows(rows, List.of(), List.of());
    } while (fetchedCount.get() == FETCH_SIZE);
    database.execute("CLOSE published");
  }

  private static @Nullable Object[] parseValues(
      PublishedLayout publishedLayout, @Nullable String[] texts) {
    @Nullable Object[] values = new Object[texts.length];
    for (int i = 0; i < values.length; i++) {
      SourceColumn source = publishedLayout.sourceColumns.get(i);
      String text = texts[i];
      try {
        values[i] =
            text == null
                ? null
                : ColumnValues.convertValue(
                    ColumnValues.parseValue(source.type(), text),
                    source.type(),
                    publishedLayout.layout.columns().get(i).type());
      } catch (BadDataException e) {
        throw e.withColumn(source.name());
      }
    }
    return values;
  }

  /**
   * Derives the lake table's layout from the stream table's columns. A column keeps its id as long
   * as it keeps its name.
   */
  private PublishedLayout deriveLayout(PostgresConnection database, Target lake) {
    TypeCatalog types = new TypeCatalog(database);
    List<SourceColumn> sourceColumns =
        database.queryRows(
            """
            SELECT attname, atttypid, atttypmod FROM pg_attribute
            WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped AND attname <> '_row_id' ORDER BY attnum\
            """,
            row ->
                SourceColumn.of(
                    row.getString(1), types.resolveType(row.getLong(2), row.getInt(3), 0)),
            name.toSql());
    Map<String, Integer> columnIdsByName = new HashMap<>();
    if (publishedLayout != null) {
      publishedLayout
          .layout
          .columns()
          .forEach(column -> columnIdsByName.put(column.name(), column.id()));
    }
    int nextId = 1 + columnIdsByName.values().stream().max(Integer::compare).orElse(0);
    ColumnNameAllocator names = new ColumnNameAllocator(lake, List.of());
    List<TargetColumn> columns = new ArrayList<>();
    for (SourceColumn source : sourceColumns) {
      String column = names.allocateName(source.name());
      columns.add(
          new TargetColumn(
              columnIdsByName.getOrDefault(column, nextId++),
              column,
              lake.toStoredType(database, source.type()),
              false,
              null));
    }
    return new PublishedLayout(new TableLayout(name, columns, List.of(), List.of()), sourceColumns);
  }

  private void saveLayout(
      PostgresConnection database, PublishedLayout newLayout, @Nullable String publishedBuild) {
    database.execute(
        "UPDATE shoveler.streams SET published_layout = ?, published_build = ? WHERE id = ?",
        Json.serialize(newLayout),
        publishedBuild,
        streamId);
  }
}
