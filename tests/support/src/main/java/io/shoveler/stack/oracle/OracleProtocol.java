package io.shoveler.stack.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.stack.SqlSessionException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One end of a session's socket. A request is a type and a SQL string. Its response is either rows
 * of nullable strings or an error message.
 */
final class OracleProtocol {
  enum RequestType {
    /** The response holds the result rows. */
    ROWS,
    /** The response holds one row for each column: its name and its type name. */
    COLUMN_TYPES,
    /** The response holds one row: the row count and the checksum. */
    DIGEST,
    /** The response is empty, and is sent after the database has closed. */
    CLOSE
  }

  record OracleRequest(RequestType type, String sql) {}

  private final DataInputStream input;
  private final DataOutputStream output;

  OracleProtocol(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    output = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  void writeRequest(OracleRequest request) throws IOException {
    writeString(request.type().name());
    writeString(request.sql());
    output.flush();
  }

  OracleRequest readRequest() throws IOException {
    return new OracleRequest(RequestType.valueOf(readString()), readString());
  }

  void writeRows(List<List<@Nullable String>> rows) throws IOException {
    output.writeBoolean(true);
    output.writeInt(rows.size());
    for (List<@Nullable String> row : rows) {
      output.writeInt(row.size());
      for (String value : row) {
        output.writeBoolean(value != null);
        if (value != null) {
          writeString(value);
        }
      }
    }
    output.flush();
  }

  void writeError(String message) throws IOException {
    output.writeBoolean(false);
    writeString(message);
    output.flush();
  }

  /** Reads a response, and throws {@link SqlSessionException} if it is an error. */
  List<List<@Nullable String>> readRows() throws IOException {
    if (!input.readBoolean()) {
      throw new SqlSessionException(readString(), null);
    }
    List<List<@Nullable String>> rows = new ArrayList<>();
    for (int rowCount = input.readInt(); rows.size() < rowCount; ) {
      List<@Nullable String> row = new ArrayList<>();
      for (int columnCount = input.readInt(); row.size() < columnCount; ) {
        row.add(input.readBoolean() ? readString() : null);
      }
      rows.add(row);
    }
    return rows;
  }

  // DataOutput.writeUTF is limited to 65,535 bytes.
  private void writeString(String value) throws IOException {
    byte[] bytes = value.getBytes(UTF_8);
    output.writeInt(bytes.length);
    output.write(bytes);
  }

  private String readString() throws IOException {
    byte[] bytes = new byte[input.readInt()];
    input.readFully(bytes);
    return new String(bytes, UTF_8);
  }
}
