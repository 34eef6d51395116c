package io.shoveler.stack.oracle;

import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.SqlSessionException;
import io.shoveler.stack.oracle.OracleProtocol.OracleRequest;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The main class of the oracle's child JVM. Each loopback connection is a session with its own
 * thread and its own in-memory DuckDB. The class path holds only this module and a DuckDB driver,
 * so the code that runs here must use no other library.
 */
final class OracleServer {
  /** Precedes the port on standard output, to which the JVM may also write warnings. */
  static final String PORT_PREFIX = "port=";

  private OracleServer() {}

  static void main() throws IOException {
    ExecutorService executor =
        Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    executor.execute(OracleServer::exitWithParent);
    try (var serverSocket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      System.out.println(PORT_PREFIX + serverSocket.getLocalPort());
      while (true) {
        Socket socket = serverSocket.accept();
        executor.execute(() -> serveSession(socket));
      }
    }
  }

  /** Standard input is a pipe from the parent, which closes even if the parent is killed. */
  private static void exitWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Cannot read the pipe from the parent JVM: " + e);
    }
    System.exit(0);
  }

  private static void serveSession(Socket socket) {
    try (socket) {
      var protocol = new OracleProtocol(socket);
      try (Connection connection = InProcessDuckDb.openConnection()) {
        serveRequests(protocol, new JdbcSession(connection));
      }
      protocol.writeRows(List.of());
    } catch (EOFException _) {
      // The client disconnected without a CLOSE request.
    } catch (IOException | SQLException e) {
      System.err.println("The session from port " + socket.getPort() + " failed: " + e);
    }
  }

  /** Returns on a {@code CLOSE} request, without responding to it. */
  private static void serveRequests(OracleProtocol protocol, JdbcSession session)
      throws IOException {
    while (true) {
      OracleRequest request = protocol.readRequest();
      try {
        switch (request.type()) {
          case ROWS -> protocol.writeRows(session.queryRows(request.sql()));
          case COLUMN_TYPES ->
              protocol.writeRows(
                  session.queryColumnTypes(request.sql()).entrySet().stream()
                      .map(column -> createRow(column.getKey(), column.getValue()))
                      .toList());
          case DIGEST -> {
            RowDigest digest = session.computeDigest(request.sql());
            protocol.writeRows(
                List.of(
                    createRow(Long.toString(digest.rowCount()), Long.toString(digest.checksum()))));
          }
          case CLOSE -> {
            return;
          }
        }
      } catch (SqlSessionException e) {
        protocol.writeError(String.valueOf(e.getMessage()));
      }
    }
  }

  private static List<@Nullable String> createRow(String first, String second) {
    return Arrays.<@Nullable String>asList(first, second);
  }
}
