package io.shoveler.connect.config;

import com.google.common.base.Utf8;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.ducklake.settings.LakeResourceLimits;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.settings.S3Settings;
import io.shoveler.ducklake.write.LakeWorkspace;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.types.Password;

/** The settings that source and sink connectors need to open a lake. */
public final class LakeAccessConfig {
  public static final String DATA_PATH = "ducklake.data.path";
  public static final String METADATA_SCHEMA = "ducklake.metadata.schema";

  private static final String TEMP_DIRECTORY = "ducklake.scratch.folder";
  private static final String TEMP_DIRECTORY_MAX_BYTES = "ducklake.scratch.bytes";
  private static final String DUCKDB_MEMORY_BYTES = "ducklake.duckdb.memory.bytes";
  private static final String S3_ENDPOINT = "ducklake.s3.endpoint";
  private static final String S3_REGION = "ducklake.s3.region";
  private static final String S3_KEY_ID = "ducklake.s3.access.key.id";
  private static final String S3_SECRET = "ducklake.s3.secret.access.key";

  private LakeAccessConfig() {}

  public static ConfigDef defineKeys(ConfigDef configDef, String dataPathDescription) {
    return configDef
        .define(DATA_PATH, ConfigDef.Type.STRING, null, Importance.HIGH, dataPathDescription)
        .define(
            METADATA_SCHEMA,
            ConfigDef.Type.STRING,
            "public",
            new ConfigDef.NonEmptyString(),
            Importance.MEDIUM,
            "Postgres schema that contains the DuckLake catalog tables.")
        .define(
            TEMP_DIRECTORY,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "Local temporary directory for cached remote files, sort spills and the sink's row indexes. Defaults to java.io.tmpdir.")
        .define(
            TEMP_DIRECTORY_MAX_BYTES,
            ConfigDef.Type.LONG,
            LakeResourceLimits.DEFAULT.tempDirectoryBytes(),
            Range.atLeast(64 << 20),
            Importance.LOW,
            "Maximum disk space in bytes that a worker uses in ducklake.scratch.folder.")
        .define(
            DUCKDB_MEMORY_BYTES,
            ConfigDef.Type.LONG,
            LakeResourceLimits.DEFAULT.duckDbMemoryBytes(),
            Range.atLeast(128 << 20),
            Importance.LOW,
            "Maximum off-heap memory in bytes that a worker's embedded DuckDB uses to read, sort and write Parquet.")
        .define(
            S3_ENDPOINT,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "Endpoint URL of an S3-compatible object store. Leave it unset for AWS S3.")
        .define(
            S3_REGION,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "Region of the S3 bucket. By default, the AWS SDK resolves the region.")
        .define(
            S3_KEY_ID,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "S3 access key ID. By default, the AWS SDK's credential provider chain is used.")
        .define(
            S3_SECRET,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.MEDIUM,
            "S3 secret access key for ducklake.s3.access.key.id.");
  }

  /**
   * Returns the lake settings in {@code config}. Writer-only settings have their default values.
   */
  public static LakeSettings readSettings(AbstractConfig config) {
    String tempDirectory = config.getString(TEMP_DIRECTORY);
    Password secret = config.getPassword(S3_SECRET);
    return LakeSettings.of(config.getString(METADATA_SCHEMA), config.getString(DATA_PATH))
        .withResources(
            new LakeResourceLimits(
                tempDirectory == null
                    ? LakeResourceLimits.DEFAULT.tempDirectory()
                    : Path.of(tempDirectory),
                config.getLong(TEMP_DIRECTORY_MAX_BYTES),
                LakeResourceLimits.DEFAULT.indexMemoryBytes(),
                config.getLong(DUCKDB_MEMORY_BYTES)))
        .withS3(
            new S3Settings(
                config.getString(S3_ENDPOINT),
                config.getString(S3_REGION),
                config.getString(S3_KEY_ID),
                secret == null ? null : secret.value()));
  }

  /**
   * Runs the checks that need no connection.
   *
   * @param errorReporter receives the key and the error message of each invalid setting
   * @return whether the object store settings are valid enough to attempt a connection
   */
  public static boolean validateSettings(
      LakeSettings settings, BiConsumer<String, String> errorReporter) {
    if (Utf8.encodedLength(settings.metadataSchema()) > Sql.MAX_NAME_BYTES) {
      errorReporter.accept(METADATA_SCHEMA, "Postgres allows a name of at most 63 bytes.");
    }
    runCheck(
        TEMP_DIRECTORY,
        () -> LakeWorkspace.validateTempDirectory(settings.resources()),
        errorReporter);
    S3Settings s3 = settings.s3();
    return runCheck(S3_ENDPOINT, s3::checkEndpoint, errorReporter)
        && runCheck(
            s3.accessKeyId() == null ? S3_KEY_ID : S3_SECRET, s3::checkCredentials, errorReporter);
  }

  /**
   * Runs {@code check} and returns whether it succeeded. A failure is reported as an error on
   * {@code key}.
   */
  public static boolean runCheck(
      String key, Runnable check, BiConsumer<String, String> errorReporter) {
    try {
      check.run();
      return true;
    } catch (ShovelerException e) {
      errorReporter.accept(key, String.valueOf(e.getMessage()));
      return false;
    }
  }
}
