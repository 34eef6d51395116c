package io.shoveler.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.PostgresConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Creates or migrates the schema {@code shoveler}. A new schema starts at format 1 and runs the
 * same migrations as an existing one, so the two cannot diverge.
 */
public final class StateSchema {
  private static final List<String> FORMAT_1_SCRIPTS =
      List.of(
          "format-1-state.sql",
          "format-1-stream-catalog.sql",
          "format-1-aggregates.sql",
          "format-1-row-ids.sql");

  /**
   * The scripts that migrate to format 2, format 3 and so on. Any change to the tables, or to the
   * JSON that they store, belongs in an unreleased format version.
   */
  private static final List<List<String>> MIGRATIONS =
      List.of(
          List.of("format-2-lake.sql", "format-2-integers.sql", "format-2-operations.sql"),
          // Format 3 adds optional members to the JSON of table progress and offsets.
          List.of());

  private static final int CURRENT_FORMAT_VERSION = 1 + MIGRATIONS.size();

  private StateSchema() {}

  /** Creates or migrates the schema, in one transaction. Close the connection if this throws. */
  public static void installOrMigrate(PostgresConnection database) {
    if (isCurrent(database)) {
      return;
    }
    database
        .newBatch()
        .add("BEGIN ISOLATION LEVEL READ COMMITTED")
        .add("SELECT pg_advisory_xact_lock(hashtext('shoveler.format'))")
        .execute();
    if (!isInstalled(database)) {
      database.createSchemaIfAbsent("shoveler");
      FORMAT_1_SCRIPTS.forEach(script -> runScript(database, script));
    }
    MIGRATIONS.subList(readFormatVersion(database) - 1, MIGRATIONS.size()).stream()
        .flatMap(List::stream)
        .forEach(script -> runScript(database, script));
    database
        .newBatch()
        .add("UPDATE shoveler.format SET version = ?", CURRENT_FORMAT_VERSION)
        .add("COMMIT")
        .execute();
  }

  /**
   * Returns whether the schema exists in the current or an older format. Throws if its format is
   * newer.
   */
  public static boolean isInstalled(PostgresConnection database) {
    return readFormatVersion(database) > 0;
  }

  /** Returns whether the schema exists and needs no migration. Throws if its format is newer. */
  public static boolean isCurrent(PostgresConnection database) {
    return readFormatVersion(database) == CURRENT_FORMAT_VERSION;
  }

  private static int readFormatVersion(PostgresConnection database) {
    if (!database.hasRows(
        "SELECT FROM pg_tables WHERE schemaname = 'shoveler' AND tablename = 'format'")) {
      return 0;
    }
    int version =
        database.queryFirst("SELECT version FROM shoveler.format", row -> row.getInt(1)).orElse(0);
    if (version < 1 || version > CURRENT_FORMAT_VERSION) {
      throw new ShovelerException(
          "Schema shoveler has format %d, and this release supports formats up to %d. Install the release that wrote it, or a later one."
              .formatted(version, CURRENT_FORMAT_VERSION));
    }
    return version;
  }

  private static void runScript(PostgresConnection database, String script) {
    try {
      database.executeVerbatim(
          Resources.toString(Resources.getResource(StateSchema.class, script), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
