package io.shoveler.stack.oracle;

import static java.util.Objects.requireNonNull;

import io.shoveler.stack.RowDigest;
import io.shoveler.stack.SqlSession;
import io.shoveler.stack.oracle.OracleProtocol.OracleRequest;
import io.shoveler.stack.oracle.OracleProtocol.RequestType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * A session in the oracle's child JVM, opened by {@link ReferenceDuckDb}. Sessions share no DuckDB
 * state and run concurrently. Threads that share one session execute its requests serially.
 */
public final class DuckDbClient implements SqlSession, AutoCloseable {
  private final OracleProcess process;
  private final Socket socket;
  private final OracleProtocol protocol;

  DuckDbClient(OracleProcess process) {
    this.process = process;
    try {
      socket = process.openSocket();
      protocol = new OracleProtocol(socket);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot open a session. " + process.describeState(), e);
    }
  }

  @Override
  public List<List<@Nullable String>> queryRows(String sql) {
    return sendRequest(RequestType.ROWS, sql);
  }

  @Override
  public SequencedMap<String, String> queryColumnTypes(String query) {
    SequencedMap<String, String> columnTypes = new LinkedHashMap<>();
    for (List<@Nullable String> row : sendRequest(RequestType.COLUMN_TYPES, query)) {
      columnTypes.put(requireNonNull(row.get(0)), requireNonNull(row.get(1)));
    }
    return columnTypes;
  }

  @Override
  public RowDigest computeDigest(String query) {
    List<@Nullable String> row = sendRequest(RequestType.DIGEST, query).getFirst();
    return new RowDigest(
        Long.parseLong(requireNonNull(row.get(0))), Long.parseLong(requireNonNull(row.get(1))));
  }

  /** Returns DuckDB's major version, for tests whose expected result depends on it. */
  public int queryMajorVersion() {
    return Integer.parseInt(queryLines("SELECT regexp_extract(version(), '[0-9]+')").getFirst());
  }

  /** Returns after DuckDB has rolled back any open transaction and closed its connections. */
  @Override
  public synchronized void close() {
    try (socket) {
      if (!socket.isClosed()) {
        sendRequest(RequestType.CLOSE, "");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized List<List<@Nullable String>> sendRequest(RequestType type, String sql) {
    try {
      protocol.writeRequest(new OracleRequest(type, sql));
      return protocol.readRows();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "No response to the %s request [%s]. %s".formatted(type, sql, process.describeState()),
          e);
    }
  }
}
