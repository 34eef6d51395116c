package io.shoveler.engine.apply;

import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.engine.schema.TableSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Configuration of an {@link ApplyWorker}.
 *
 * @param connector the connector name under which offsets are stored
 * @param tableNames maps a source table and its topic to the requested target table name
 * @param tableSettings maps a source table and its requested target table name to its overrides
 * @param historyRetention how long closed versions are retained; null to retain them indefinitely
 */
public record EngineSettings(
    String connector,
    DatabaseSettings database,
    BiFunction<SourceTableId, String, TableName> tableNames,
    BiFunction<SourceTableId, TableName, TableSettings> tableSettings,
    @Nullable Duration historyRetention) {

  /**
   * Returns settings that name each table after its source table and give all tables the same
   * overrides.
   */
  public static EngineSettings of(
      String connector, DatabaseSettings database, TableSettings tableSettings) {
    return new EngineSettings(
        connector,
        database,
        (sourceTableId, _) -> new TableName(sourceTableId.schema(), sourceTableId.table()),
        (_, _) -> tableSettings,
        null);
  }

  /** Returns the time before which closed history versions have expired at {@code now}. */
  long getRetentionCutoffMicros(Instant now) {
    return historyRetention == null
        ? Temporals.MINUS_INFINITY
        : Temporals.toMicros(now.minus(historyRetention));
  }
}
