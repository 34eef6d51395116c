package io.shoveler.sink.config;

import io.shoveler.connect.config.LakeAccessConfig;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.settings.CompactionSettings;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.ducklake.store.FileStore;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The {@code ducklake.*} settings of the DuckLake sink. */
public final class LakeSinkConfig {
  private static final String INLINE_MAX_ROWS = "ducklake.inline.max.rows";
  private static final String FLUSH_ROWS = "ducklake.flush.rows";
  private static final String FLUSH_BYTES = "ducklake.flush.bytes";
  private static final String FLUSH_INTERVAL = "ducklake.flush.interval.ms";
  private static final String FILE_MAX_ROWS = "ducklake.file.max.rows";
  private static final String FILE_MAX_BYTES = "ducklake.file.max.bytes";
  private static final String FILE_DELETED_RATIO = "ducklake.file.deleted.share";
  private static final String FILE_GRACE_PERIOD = "ducklake.file.grace.ms";
  private static final String SNAPSHOT_FULL_RETENTION = "ducklake.snapshots.keep.all.ms";
  private static final String SNAPSHOT_THINNING_INTERVAL = "ducklake.snapshots.thin.to.ms";
  private static final String SNAPSHOT_RETENTION = "ducklake.snapshots.retention.ms";
  private static final String EXPIRE_LAKE_WIDE = "ducklake.snapshots.expire.lake.wide";
  private static final String INDEX_MEMORY_BYTES = "ducklake.index.memory.bytes";
  private static final long MIB = 1 << 20;

  public static final ConfigDef CONFIG_DEF = defineKeys(SinkConfig.createConfigDef(100));

  private final SinkConfig config;

  public LakeSinkConfig(SinkConfig config) {
    this.config = config;
  }

  /** Parses the {@code settings} of a DuckLake sink connector. */
  public static LakeSinkConfig of(Map<String, String> settings) {
    String connectorClass = settings.getOrDefault("connector.class", "DuckLakeSink");
    if (!connectorClass.contains("DuckLakeSink")) {
      throw new ShovelerException(
          "These settings are for "
              + connectorClass
              + ". Specify the settings of a DuckLakeSinkConnector.");
    }
    return new LakeSinkConfig(new SinkConfig(CONFIG_DEF, settings));
  }

  /** Returns the connection settings of the catalog database. */
  public DatabaseSettings getDatabaseSettings() {
    return config.getDatabaseSettings();
  }

  public LakeSettings getLakeSettings() {
    LakeSettings accessSettings = LakeAccessConfig.readSettings(config);
    return new LakeSettings(
        accessSettings.metadataSchema(),
        accessSettings.dataPath(),
        new InliningSettings(
            config.getInt(INLINE_MAX_ROWS),
            config.getInt(FLUSH_ROWS),
            config.getLong(FLUSH_BYTES),
            getDuration(FLUSH_INTERVAL)),
        new CompactionSettings(
            config.getInt(FILE_MAX_ROWS),
            config.getLong(FILE_MAX_BYTES),
            config.getDouble(FILE_DELETED_RATIO)),
        new RetentionSettings(
            getDuration(SNAPSHOT_FULL_RETENTION),
            getDuration(SNAPSHOT_THINNING_INTERVAL),
            getDuration(SNAPSHOT_RETENTION),
            config.getBoolean(EXPIRE_LAKE_WIDE),
            getDuration(FILE_GRACE_PERIOD)),
        accessSettings.resources().withIndexMemory(config.getLong(INDEX_MEMORY_BYTES)),
        accessSettings.s3());
  }

  public void validateLake(PostgresConnection database, BiConsumer<String, String> errorReporter) {
    LakeSettings settings = getLakeSettings();
    boolean storeSettingsValid = LakeAccessConfig.validateSettings(settings, errorReporter);
    Runnable schemaCheck = () -> DuckLakeCatalog.checkWritable(database, settings.metadataSchema());
    Runnable dataPathCheck =
        () ->
            FileStore.checkDataPath(
                DuckLakeCatalog.resolveDataPath(database, settings), settings.s3());
    if (LakeAccessConfig.runCheck(LakeAccessConfig.METADATA_SCHEMA, schemaCheck, errorReporter)
        && storeSettingsValid) {
      LakeAccessConfig.runCheck(LakeAccessConfig.DATA_PATH, dataPathCheck, errorReporter);
    }
  }

  private Duration getDuration(String key) {
    return Duration.ofMillis(config.getLong(key));
  }

  private static ConfigDef defineKeys(ConfigDef configDef) {
    LakeSettings defaults = LakeSettings.of("public", null);
    Range millisRange = Range.between(0, Duration.ofDays(36_500).toMillis());
    return LakeAccessConfig.defineKeys(
            configDef,
            "Directory or s3:// URL for the data files. Required only to create a new lake.")
        .define(
            INLINE_MAX_ROWS,
            ConfigDef.Type.INT,
            defaults.inlining().maxRows(),
            Range.atLeast(0),
            Importance.LOW,
            "Maximum number of rows per table that a commit inlines in the catalog. A larger commit writes Parquet.")
        .define(
            FLUSH_ROWS,
            ConfigDef.Type.INT,
            defaults.inlining().flushRows(),
            Range.atLeast(1),
            Importance.MEDIUM,
            "Number of inlined rows at which a table is flushed to Parquet.")
        .define(
            FLUSH_BYTES,
            ConfigDef.Type.LONG,
            defaults.inlining().flushBytes(),
            Range.atLeast(1),
            Importance.LOW,
            "Estimated heap size in bytes of inlined rows at which a table is flushed to Parquet.")
        .define(
            FLUSH_INTERVAL,
            ConfigDef.Type.LONG,
            defaults.inlining().flushInterval().toMillis(),
            millisRange,
            Importance.MEDIUM,
            "Maximum age in milliseconds of inlined rows before they are flushed to Parquet.")
        .define(
            FILE_MAX_ROWS,
            ConfigDef.Type.INT,
            defaults.compaction().maxRows(),
            Range.between(1, 50_000_000),
            Importance.LOW,
            "Target number of rows per data file for compaction, unless ducklake.file.max.bytes is reached first.")
        .define(
            FILE_MAX_BYTES,
            ConfigDef.Type.LONG,
            defaults.compaction().maxBytes(),
            Range.between(MIB, 2048 * MIB),
            Importance.LOW,
            "Target size in bytes of a data file for compaction, unless ducklake.file.max.rows is reached first.")
        .define(
            FILE_DELETED_RATIO,
            ConfigDef.Type.DOUBLE,
            defaults.compaction().deleteRatioThreshold(),
            Range.between(0.01, 1),
            Importance.LOW,
            "Ratio of deleted rows at which a data file is rewritten.")
        .define(
            FILE_GRACE_PERIOD,
            ConfigDef.Type.LONG,
            defaults.retention().fileGracePeriod().toMillis(),
            millisRange,
            Importance.LOW,
            "Time in milliseconds that a file is retained after no lake snapshot references it. It must exceed the duration of the longest query.")
        .define(
            SNAPSHOT_FULL_RETENTION,
            ConfigDef.Type.LONG,
            defaults.retention().fullRetention().toMillis(),
            millisRange,
            Importance.LOW,
            "Time in milliseconds for which every lake snapshot is retained, up to 10,000 snapshots.")
        .define(
            SNAPSHOT_THINNING_INTERVAL,
            ConfigDef.Type.LONG,
            defaults.retention().thinningInterval().toMillis(),
            millisRange,
            Importance.LOW,
            "Interval in milliseconds in which one lake snapshot is retained, among those older than ducklake.snapshots.keep.all.ms.")
        .define(
            SNAPSHOT_RETENTION,
            ConfigDef.Type.LONG,
            defaults.retention().thinnedRetention().toMillis(),
            millisRange,
            Importance.MEDIUM,
            "Age in milliseconds at which the lake snapshots retained by ducklake.snapshots.thin.to.ms expire.")
        .define(
            EXPIRE_LAKE_WIDE,
            ConfigDef.Type.BOOLEAN,
            defaults.retention().expireForeignSnapshots(),
            Importance.LOW,
            "Whether lake snapshots committed by other writers are also expired.")
        .define(
            INDEX_MEMORY_BYTES,
            ConfigDef.Type.LONG,
            defaults.resources().indexMemoryBytes(),
            Range.atLeast(MIB),
            Importance.LOW,
            "Maximum heap in bytes that a worker uses for row indexes, which need about 3 bytes per row.");
  }
}
