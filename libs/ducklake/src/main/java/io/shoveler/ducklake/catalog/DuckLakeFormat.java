package io.shoveler.ducklake.catalog;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.ducklake.types.LakeColumn;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Constants that depend on the DuckLake format version, and checks for unsupported features. */
public final class DuckLakeFormat {
  static final String VERSION = "1.0";
  static final String CREATE_TABLES_SCRIPT = "ducklake-1.0.sql";
  static final String SHOVELER_VERSION_KEY = "shoveler_format";

  // The leading columns of an inlined data table. Later format versions rename them.
  static final String ROW_ID_COLUMN = "row_id";
  static final String BEGIN_SNAPSHOT_COLUMN = "begin_snapshot";
  static final String END_SNAPSHOT_COLUMN = "end_snapshot";

  private static final int SHOVELER_VERSION = 1;

  private DuckLakeFormat() {}

  /** Returns whether DuckLake reserves this column name in data files, ignoring case. */
  public static boolean isReservedColumnName(String name) {
    String foldedName = LakeColumn.foldCase(name);
    return foldedName.equals(LakeColumn.LAKE_ROW_ID.name())
        || foldedName.equals(LakeColumn.SNAPSHOT_ID.name());
  }

  static void checkReadable(String schema, Map<String, String> options) {
    if (!VERSION.equals(options.get("version"))) {
      throw createUnsupportedLakeException(
          schema,
          "has DuckLake format "
              + options.get("version")
              + ", but Shoveler supports only "
              + VERSION,
          "Migrate an older lake with DuckDB 1.5's AUTOMATIC_MIGRATION. Instead of using a newer format,"
              + " let the sink create the lake, which newer DuckDB versions open without migration");
    }
    if ("true".equals(options.get("encrypted"))) {
      throw createUnsupportedLakeException(
          schema,
          "is encrypted, which Shoveler does not support",
          "Use a lake without ENCRYPTED, and enable encryption in the storage system");
    }
  }

  static void checkWritable(String schema, Map<String, String> options) {
    checkReadable(schema, options);
    if ("true".equals(options.get("write_deletion_vectors"))) {
      throw createUnsupportedLakeException(
          schema,
          "uses deletion vectors, which Shoveler does not support",
          "In DuckDB, run CALL set_option('write_deletion_vectors', false)");
    }
    if (Integer.parseInt(options.getOrDefault(SHOVELER_VERSION_KEY, "0")) > SHOVELER_VERSION) {
      throw createUnsupportedLakeException(
          schema, "was written by a newer Shoveler", "Upgrade this Shoveler installation");
    }
  }

  /**
   * Rejects a data file with a name mapping or a deletion vector, which would be read incorrectly.
   */
  static void checkFileReadable(
      TableName table, boolean mappedByName, @Nullable String deleteFormat) {
    if (mappedByName) {
      throw new ShovelerException(
          "Table "
              + table
              + " has files from add_data_files, which Shoveler cannot read. Copy its"
              + " rows into a new table with DuckDB, and rename the new table to this name.");
    }
    if (deleteFormat != null && !deleteFormat.equals("parquet")) {
      throw new ShovelerException(
          "Table "
              + table
              + " has deletion vectors, which Shoveler cannot read. In DuckDB, turn"
              + " write_deletion_vectors off and run rewrite_data_files with delete_threshold => 0.");
    }
  }

  private static ShovelerException createUnsupportedLakeException(
      String schema, String problem, String hint) {
    return new ShovelerException(
        "The lake in schema %s %s. %s.".formatted(Sql.quoteIdentifier(schema), problem, hint));
  }
}
