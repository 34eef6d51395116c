package io.shoveler.source.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Operation;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** Decodes the messages of the pgoutput logical replication protocol. */
final class PgOutputDecoder {
  private PgOutputDecoder() {}

  /**
   * Decodes the message in {@code buffer}. Returns null for Type and Origin messages, which are
   * unused.
   */
  static @Nullable WalMessage decodeMessage(ByteBuffer buffer, long lsn) {
    try {
      return readMessage(buffer, lsn);
    } catch (BufferUnderflowException
        | IndexOutOfBoundsException
        | NegativeArraySizeException
        | IllegalArgumentException e) {
      throw new ShovelerException(
          "The replication slot sent a truncated or malformed message at LSN "
              + formatLsn(lsn)
              + ". Remove any slot.stream.params that change the protocol.",
          e);
    }
  }

  private static @Nullable WalMessage readMessage(ByteBuffer buffer, long lsn) {
    byte type = buffer.get();
    return switch (type) {
      case 'B' -> new WalMessage.BeginMessage(buffer.getLong(), buffer.getLong(), buffer.getInt());
      case 'C' -> new WalMessage.CommitMessage(buffer.getLong(buffer.position() + 1 + Long.BYTES));
      case 'R' -> readRelation(buffer);
      case 'I' -> readRowChange(Operation.INSERT, buffer, lsn);
      case 'U' -> readRowChange(Operation.UPDATE, buffer, lsn);
      case 'D' -> readRowChange(Operation.DELETE, buffer, lsn);
      case 'T' -> readTruncate(buffer, lsn);
      case 'M' -> readLogicalMessage(buffer);
      case 'Y', 'O' -> null;
      default ->
          throw new ShovelerException(
              "The replication slot sent a message of unknown type 0x%02x at LSN %s. Remove any slot.stream.params that change the protocol."
                  .formatted(type, formatLsn(lsn)));
    };
  }

  private static WalMessage readRelation(ByteBuffer buffer) {
    long oid = readOid(buffer);
    TableName name =
        new TableName(readNullTerminatedString(buffer), readNullTerminatedString(buffer));
    boolean fullIdentity = buffer.get() == 'f';
    List<WalMessage.RelationMessage.RelationMessageColumn> columns = new ArrayList<>();
    for (int remainingColumns = buffer.getShort(); remainingColumns > 0; remainingColumns--) {
      boolean inIdentity = (buffer.get() & 1) != 0;
      columns.add(
          new WalMessage.RelationMessage.RelationMessageColumn(
              readNullTerminatedString(buffer), readOid(buffer), buffer.getInt(), inIdentity));
    }
    return new WalMessage.RelationMessage(oid, name, fullIdentity, columns);
  }

  private static WalMessage readRowChange(Operation operation, ByteBuffer buffer, long lsn) {
    long relationOid = readOid(buffer);
    TextTuple before = null;
    TextTuple after = null;
    while (buffer.hasRemaining()) {
      if (buffer.get() == 'N') {
        after = readTuple(buffer);
      } else {
        before = readTuple(buffer);
      }
    }
    return new WalMessage.RowChangeMessage(
        operation,
        lsn,
        relationOid,
        before,
        after == null ? null : after.withToastValuesFrom(before));
  }

  private static TextTuple readTuple(ByteBuffer buffer) {
    @Nullable String[] values = new String[buffer.getShort()];
    List<Integer> unchangedIndexes = new ArrayList<>(0);
    for (int i = 0; i < values.length; i++) {
      switch (buffer.get()) {
        case 't' -> values[i] = readText(buffer, buffer.getInt());
        case 'u' -> unchangedIndexes.add(i);
        case 'n' -> {}
        default ->
            throw new ShovelerException(
                "The replication slot sent a value in binary format. Remove binary from slot.stream.params.");
      }
    }
    return new TextTuple(values, unchangedIndexes);
  }

  private static WalMessage readTruncate(ByteBuffer buffer, long lsn) {
    int relationCount = buffer.getInt();
    buffer.get();
    return new WalMessage.TruncateMessage(
        lsn, Stream.generate(() -> readOid(buffer)).limit(relationCount).toList());
  }

  private static WalMessage readLogicalMessage(ByteBuffer buffer) {
    boolean transactional = (buffer.get() & 1) != 0;
    long lsn = buffer.getLong();
    String prefix = readNullTerminatedString(buffer);
    byte[] content = new byte[Objects.checkIndex(buffer.getInt(), buffer.remaining() + 1)];
    buffer.get(content);
    return new WalMessage.LogicalMessage(lsn, transactional, prefix, content);
  }

  private static String formatLsn(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }

  private static long readOid(ByteBuffer buffer) {
    return Integer.toUnsignedLong(buffer.getInt());
  }

  private static String readNullTerminatedString(ByteBuffer buffer) {
    int length = 0;
    while (buffer.get(buffer.position() + length) != 0) {
      length++;
    }
    String text = readText(buffer, length);
    buffer.get();
    return text;
  }

  private static String readText(ByteBuffer buffer, int length) {
    String text =
        new String(buffer.array(), buffer.arrayOffset() + buffer.position(), length, UTF_8);
    buffer.position(buffer.position() + length);
    return text;
  }
}
