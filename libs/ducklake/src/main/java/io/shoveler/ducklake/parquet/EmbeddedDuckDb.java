package io.shoveler.ducklake.parquet;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import io.shoveler.ducklake.settings.LakeResourceLimits;
import io.shoveler.ducklake.store.FileStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** An in-memory DuckDB instance that all lakes in a process share. */
public final class EmbeddedDuckDb implements AutoCloseable {
  private final DuckDBConnection rootConnection;
  private final Path tempDirectory;

  public EmbeddedDuckDb(Path tempDirectory, LakeResourceLimits resources) {
    this.tempDirectory = tempDirectory;
    Properties properties = new Properties();
    properties.setProperty("autoinstall_known_extensions", "false");
    // Run each query on the calling thread, which would otherwise busy-wait for a DuckDB worker
    // thread.
    properties.setProperty("threads", "1");
    // The same for file I/O. The default is a pool of four threads per core.
    properties.setProperty("async_threads", "0");
    properties.setProperty("memory_limit", resources.duckDbMemoryBytes() + "B");
    // Otherwise memory that a query has freed stays resident until its thread runs another query.
    properties.setProperty("allocator_background_threads", "true");
    properties.setProperty("temp_directory", tempDirectory.resolve("spill").toString());
    properties.setProperty("max_temp_directory_size", resources.getTempBytesPerComponent() + "B");
    properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    try {
      this.rootConnection =
          (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
      try (Statement statement = rootConnection.createStatement()) {
        statement.execute(
            "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';"
                + " SET GLOBAL enable_external_file_cache = false");
      }
    } catch (SQLException e) {
      throw translateException(e);
    }
  }

  public DuckDbSession openSession(FileStore store) {
    try {
      return new DuckDbSession(
          rootConnection.duplicate(), store, tempDirectory.resolve("job-" + UUID.randomUUID()));
    } catch (SQLException e) {
      throw translateException(e);
    }
  }

  @Override
  public void close() {
    try {
      rootConnection.close();
    } catch (SQLException e) {
      throw translateException(e);
    }
  }

  /**
   * Converts a DuckDB error. Only I/O and memory errors keep their full message, because other
   * messages can quote row values.
   */
  static ShovelerException translateException(SQLException cause) {
    String message = requireNonNullElse(cause.getMessage(), "");
    // Appender errors have no error type prefix, so their message text is matched too.
    if (Stream.of(
            "IO Error",
            "Out of Memory Error",
            "could not allocate block",
            "failed to pin block",
            "failed to allocate data",
            "failed to offload data")
        .anyMatch(message::contains)) {
      return new TransientException(
          "DuckDB ran out of memory or disk space, or had an I/O error. Check the disks, ducklake.scratch.bytes and"
              + " ducklake.duckdb.memory.bytes. "
              + message,
          cause);
    }
    return new ShovelerException(
        "DuckDB failed: "
            + message.lines().findFirst().orElse("").replaceAll("['\"].*['\"]", "...")
            + ". Check the table's files with DuckDB.");
  }
}
