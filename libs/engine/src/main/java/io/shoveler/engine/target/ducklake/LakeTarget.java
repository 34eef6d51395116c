package io.shoveler.engine.target.ducklake;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.catalog.DuckLakeFormat;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.types.ColumnSpec;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTypes;
import io.shoveler.ducklake.write.LakeTableWriter;
import io.shoveler.ducklake.write.LakeTransaction;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores mirrored tables in a DuckLake, and maintains them in the background. */
public final class LakeTarget implements Target {
  // DuckDB reserves these schemas in every catalog.
  private static final Set<String> RESERVED_SCHEMAS = Set.of("information_schema", "pg_catalog");

  private final String id;
  private final DatabaseSettings catalogSettings;
  private final LakeSettings settings;
  private final Lake lake;
  private final Map<TableName, LakeRowMapping> mappings = new HashMap<>();
  private boolean closed;

  public LakeTarget(DatabaseSettings database, LakeSettings settings) {
    this.id = toTargetId(settings);
    this.catalogSettings = database;
    this.settings = settings;
    this.lake = Lake.open(database, settings);
  }

  /** Returns the {@link #getId()} of a target with {@code settings}. */
  public static String toTargetId(LakeSettings settings) {
    return "ducklake:" + settings.metadataSchema();
  }

  @Override
  public String getId() {
    return id;
  }

  public DatabaseSettings getCatalogSettings() {
    return catalogSettings;
  }

  public LakeSettings getSettings() {
    return settings;
  }

  @Override
  public String normalizeName(String name) {
    return LakeColumn.foldCase(name);
  }

  @Override
  public boolean isReservedColumnName(String name) {
    return DuckLakeFormat.isReservedColumnName(name);
  }

  @Override
  public boolean isReservedSchemaName(String name) {
    return RESERVED_SCHEMAS.contains(normalizeName(name));
  }

  @Override
  public ColumnType toStoredType(PostgresConnection database, ColumnType sourceType) {
    return LakeTypes.toStorageType(sourceType);
  }

  @Override
  public boolean tableExists(PostgresConnection database, TableName name) {
    return lake.findTable(database, name).isPresent();
  }

  @Override
  public TargetTransaction beginTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> tables) {
    return new LakeTargetTransaction(lake.beginTransaction(database, beginBatch, tables));
  }

  @Override
  public void scanTable(
      PostgresConnection database, TableLayout layout, Consumer<MirrorRow> consumer) {
    LakeTable table =
        lake.findTable(database, layout.name())
            .orElseThrow(() ->
                new ShovelerException(
                    "The lake has no table " + layout.name() + ". Start the sink that writes it."));
    LakeRowMapping mapping = new LakeRowMapping(layout, table.getCurrentSchema());
    lake.scanTable(database, table, lakeValues -> consumer.accept(mapping.toMirrorRow(lakeValues)));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      lake.close();
    }
  }

  /**
   * Returns the lake column specifications for {@code layout}.
   *
   * @param oldLayout the table's current layout; null for a new table
   */
  private static List<ColumnSpec> buildColumnSpecs(
      TableLayout layout, @Nullable TableLayout oldLayout) {
    List<ColumnSpec> specs = new ArrayList<>();
    for (TargetColumn column : layout.columns()) {
      String oldName =
          oldLayout == null
              ? null
              : oldLayout.findColumn(column.id()).map(TargetColumn::name).orElse(null);
      Object backfill = oldLayout == null || oldName != null ? null : column.parseBackfill();
      specs.add(new ColumnSpec(column.name(), column.type(), backfill, oldName));
    }
    specs.add(new ColumnSpec(TableLayout.ROW_ID, ColumnType.BYTES, null, TableLayout.ROW_ID));
    specs.add(new ColumnSpec(TableLayout.POSITION, ColumnType.BYTES, null, TableLayout.POSITION));
    specs.add(
        new ColumnSpec(
            TableLayout.CHANGED_AT, ColumnType.TIMESTAMPTZ, null, TableLayout.CHANGED_AT));
    return specs;
  }

  private final class LakeTargetTransaction implements TargetTransaction {
    private final LakeTransaction transaction;

    LakeTargetTransaction(LakeTransaction transaction) {
      this.transaction = transaction;
    }

    @Override
    public void createTable(TableLayout layout) {
      transaction.createOrAdoptTable(
          layout.name(), buildColumnSpecs(layout, null), layout.partitionBy());
    }

    @Override
    public boolean alterTable(TableLayout oldLayout, TableLayout newLayout) {
      LakeTableWriter writer = transaction.getTableWriter(oldLayout.name());
      // Rejects an externally altered table, whose added columns would otherwise be dropped.
      getRowMapping(oldLayout, writer);
      boolean partitioningUnset =
          oldLayout.partitionBy().isEmpty() && newLayout.partitionBy().isEmpty();
      return writer.alterSchema(
          buildColumnSpecs(newLayout, oldLayout),
          partitioningUnset ? null : newLayout.partitionBy());
    }

    @Override
    public TargetTable openTable(TableLayout layout) {
      LakeTableWriter writer = transaction.getTableWriter(layout.name());
      return new LakeTargetTable(writer, getRowMapping(layout, writer));
    }

    @Override
    public void commit(StatementBatch commitBatch) {
      transaction.commit(commitBatch);
    }

    @Override
    public void close() {
      transaction.close();
    }

    private LakeRowMapping getRowMapping(TableLayout layout, LakeTableWriter writer) {
      return mappings.compute(
          layout.name(),
          (_, cached) ->
              cached != null && cached.appliesTo(layout, writer.getSchema())
                  ? cached
                  : new LakeRowMapping(layout, writer.getSchema()));
    }
  }
}
