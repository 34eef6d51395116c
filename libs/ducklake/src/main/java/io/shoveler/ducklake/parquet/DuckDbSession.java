package io.shoveler.ducklake.parquet;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.shoveler.core.Sql;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.store.FileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;

/**
 * A DuckDB connection for one operation. Closing it drops its staging tables and its links to
 * cached files.
 */
public final class DuckDbSession implements AutoCloseable {
  /** Appends rows to a staging table. */
  interface StagingTableLoader {
    void appendRows(DuckDBAppender appender) throws SQLException;
  }

  private static final Pattern GLOB_CHARACTERS = Pattern.compile("[*?\\[]");

  private final DuckDBConnection connection;
  private final FileStore store;
  private final Path sessionDirectory;
  private int nameCounter;

  DuckDbSession(DuckDBConnection connection, FileStore store, Path sessionDirectory) {
    this.connection = connection;
    this.store = store;
    this.sessionDirectory = sessionDirectory;
  }

  public Connection getConnection() {
    return connection;
  }

  public void executeSql(String sql, Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      statement.execute();
    } catch (SQLException e) {
      throw EmbeddedDuckDb.translateException(e);
    }
  }

  public void queryRows(String sql, StatementBatch.RowCallback rowCallback) {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        rowCallback.processRow(rows);
      }
    } catch (SQLException e) {
      throw EmbeddedDuckDb.translateException(e);
    }
  }

  /**
   * Runs a query and reads numbers and text directly from DuckDB's vectors, which is several times
   * faster than a {@code ResultSet}.
   */
  public void queryChunks(String sql, Consumer<DuckDBDataChunkReader> chunkConsumer) {
    // Unlike a ResultSet, a chunked result ends silently if its query fails after the first rows.
    // Only an aborted transaction reveals that, by rejecting the next statement.
    try (Statement transactionControl = connection.createStatement()) {
      transactionControl.execute("BEGIN");
      try {
        readChunks(sql, chunkConsumer);
        checkTransactionActive();
      } finally {
        transactionControl.execute("COMMIT");
      }
    } catch (SQLException e) {
      throw EmbeddedDuckDb.translateException(e);
    }
  }

  private void readChunks(String sql, Consumer<DuckDBDataChunkReader> chunkConsumer)
      throws SQLException {
    try (DuckDBPreparedStatement statement = connection.prepare(sql);
        DuckDBChunkedResult result = statement.query()) {
      while (result.nextChunk()) {
        chunkConsumer.accept(result.chunk());
      }
    }
  }

  private void checkTransactionActive() {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SELECT 1");
    } catch (SQLException _) {
      throw new TransientException(
          "A DuckDB query failed before it returned all rows. Check the table's files with DuckDB, the disks,"
              + " ducklake.scratch.bytes and ducklake.duckdb.memory.bytes.");
    }
  }

  /**
   * Returns the glob-escaped SQL literal for {@code read_parquet} of a local file with the contents
   * of {@code location}.
   */
  public String toFileLiteral(String location) {
    return Sql.quoteLiteral(
        GLOB_CHARACTERS
            .matcher(store.getLocalFile(location, this::createSessionDirectory).toString())
            .replaceAll("[$0]"));
  }

  /** Returns a name that no table or variable in this session uses. */
  public String generateUniqueName() {
    return "shoveler_" + nameCounter++;
  }

  @Override
  public void close() {
    try {
      connection.close();
      if (Files.exists(sessionDirectory)) {
        MoreFiles.deleteRecursively(sessionDirectory, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (SQLException e) {
      throw EmbeddedDuckDb.translateException(e);
    } catch (IOException e) {
      throw TransientException.ofTempFileError(sessionDirectory, e);
    }
  }

  FileStore getStore() {
    return store;
  }

  /** Creates and loads a temporary table, and returns its name. */
  String createStagingTable(String columnDefinitions, StagingTableLoader loader) {
    String name = generateUniqueName();
    executeSql("CREATE TEMP TABLE " + name + " (" + columnDefinitions + ")");
    try (DuckDBAppender appender = connection.createAppender("temp", "main", name)) {
      loader.appendRows(appender);
      appender.flush();
    } catch (SQLException e) {
      throw EmbeddedDuckDb.translateException(e);
    }
    return name;
  }

  private Path createSessionDirectory() {
    try {
      return Files.createDirectories(sessionDirectory);
    } catch (IOException e) {
      throw TransientException.ofTempFileError(sessionDirectory, e);
    }
  }
}
