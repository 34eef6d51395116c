package io.shoveler.source.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Operation;
import io.shoveler.source.postgres.wal.WalMessage.BeginMessage;
import io.shoveler.source.postgres.wal.WalMessage.CommitMessage;
import io.shoveler.source.postgres.wal.WalMessage.LogicalMessage;
import io.shoveler.source.postgres.wal.WalMessage.RelationMessage;
import io.shoveler.source.postgres.wal.WalMessage.RelationMessage.RelationMessageColumn;
import io.shoveler.source.postgres.wal.WalMessage.RowChangeMessage;
import io.shoveler.source.postgres.wal.WalMessage.TruncateMessage;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The messages follow "Logical Replication Message Formats" in the Postgres documentation. */
final class PgOutputDecoderTest {
  private static final long LSN = 0x1_0000_00A0L;

  /** An OID above 2^31, which is negative as an Int32. */
  private static final long OID = 3_000_000_000L;

  @Test
  void decodesBegin() {
    assertThat(decodeFields('B', 900L, 77L, -2)).isEqualTo(new BeginMessage(900, 77, -2));
  }

  @Test
  void decodesEndLsnOfCommit() {
    assertThat(decodeFields('C', (byte) 0, 900L, 1000L, 77L)).isEqualTo(new CommitMessage(1000));
  }

  @ParameterizedTest
  @CsvSource({"d, false", "n, false", "i, false", "f, true"})
  void decodesRelation(char replicaIdentity, boolean fullIdentity) {
    assertThat(
            decodeFields(
                'R',
                (int) OID,
                "shop",
                "größe",
                replicaIdentity,
                (short) 2,
                (byte) 1,
                "id",
                23,
                -1,
                (byte) 0,
                "name",
                (int) OID,
                14))
        .isEqualTo(
            new RelationMessage(
                OID,
                new TableName("shop", "größe"),
                fullIdentity,
                List.of(
                    new RelationMessageColumn("id", 23, -1, true),
                    new RelationMessageColumn("name", OID, 14, false))));
  }

  @Test
  void decodesInsert() {
    RowChangeMessage change =
        decodeChange(
            Operation.INSERT,
            'I',
            (int) OID,
            'N',
            (short) 3,
            't',
            encodeText("é😀"),
            'n',
            't',
            encodeText(""));

    assertThat(change.before()).isNull();
    assertThat(change.after().values()).containsExactly("é😀", null, "");
    assertThat(change.after().unchangedIndexes()).isEmpty();
  }

  @Test
  void decodesInsertWithoutColumns() {
    assertThat(decodeChange(Operation.INSERT, 'I', (int) OID, 'N', (short) 0).after().values())
        .isEmpty();
  }

  @Test
  void decodesUpdateWithUnchangedToastValue() {
    RowChangeMessage change =
        decodeChange(
            Operation.UPDATE, 'U', (int) OID, 'N', (short) 3, 't', encodeText("1"), 'u', 'n');

    assertThat(change.before()).isNull();
    assertThat(change.after().values()).containsExactly("1", null, null);
    assertThat(change.after().unchangedIndexes()).containsExactly(1);
  }

  @Test
  void decodesPrimaryKeyUpdate() {
    RowChangeMessage change =
        decodeChange(
            Operation.UPDATE,
            'U',
            (int) OID,
            'K',
            (short) 2,
            't',
            encodeText("1"),
            'n',
            'N',
            (short) 2,
            't',
            encodeText("2"),
            'u');

    assertThat(change.before().values()).containsExactly("1", null);
    assertThat(change.after().values()).containsExactly("2", null);
    assertThat(change.after().unchangedIndexes()).containsExactly(1);
  }

  @Test
  void takesUnchangedToastValueFromOldRow() {
    RowChangeMessage change =
        decodeChange(
            Operation.UPDATE,
            'U',
            (int) OID,
            'O',
            (short) 2,
            't',
            encodeText("1"),
            't',
            encodeText("toast"),
            'N',
            (short) 2,
            'n',
            'u');

    assertThat(change.before().values()).containsExactly("1", "toast");
    assertThat(change.after().values()).containsExactly(null, "toast");
    assertThat(change.after().unchangedIndexes()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(chars = {'K', 'O'})
  void decodesDelete(char tupleType) {
    RowChangeMessage change =
        decodeChange(
            Operation.DELETE, 'D', (int) OID, tupleType, (short) 2, 't', encodeText("1"), 'n');

    assertThat(change.before().values()).containsExactly("1", null);
    assertThat(change.after()).isNull();
  }

  @Test
  void decodesTruncate() {
    assertThat(decodeFields('T', 2, (byte) 3, 16384, (int) OID))
        .isEqualTo(new TruncateMessage(LSN, List.of(16384L, OID)));
  }

  @ParameterizedTest
  @CsvSource({"1, true, text", "0, false, ''"})
  void decodesLogicalMessage(byte flags, boolean transactional, String content) {
    LogicalMessage message =
        (LogicalMessage) decodeFields('M', flags, 555L, "outbox", encodeText(content));

    assertThat(message.lsn()).isEqualTo(555);
    assertThat(message.transactional()).isEqualTo(transactional);
    assertThat(message.prefix()).isEqualTo("outbox");
    assertThat(message.content()).isEqualTo(content.getBytes(UTF_8));
  }

  @Test
  void skipsTypeAndOrigin() {
    assertThat(decodeFields('Y', (int) OID, "public", "mood")).isNull();
    assertThat(decodeFields('O', 900L, "origin")).isNull();
  }

  /** These are the streaming and two-phase messages of protocol versions 2 and later. */
  @ParameterizedTest
  @ValueSource(chars = {'S', 'E', 'c', 'A', 'b', 'P', 'K', 'r', 'p'})
  void rejectsMessageOfLaterProtocolVersion(char type) {
    assertThatThrownBy(() -> decodeFields(type, 5, (byte) 1))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContainingAll("unknown type 0x" + Integer.toHexString(type), "LSN 1/A0");
  }

  @Test
  void rejectsBinaryValue() {
    assertThatThrownBy(() -> decodeFields('I', 1, 'N', (short) 1, 'b', encodeText("x")))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContaining("binary");
  }

  static Stream<Arguments> listMalformedMessages() {
    return Stream.of(
        argumentSet("empty", List.of()),
        argumentSet("Begin without xid", List.of('B', 900L, 77L)),
        argumentSet("Commit without end LSN", List.of('C', (byte) 0, 900L)),
        argumentSet("unterminated name", List.of('R', 1, 'x')),
        argumentSet("missing column", List.of('I', 1, 'N', (short) 2, 'n')),
        argumentSet("negative column count", List.of('I', 1, 'N', (short) -1)),
        argumentSet("truncated value", List.of('I', 1, 'N', (short) 1, 't', 2, 'x')),
        argumentSet("missing relation", List.of('T', 2, (byte) 0, 16384)),
        argumentSet("oversized content", List.of('M', (byte) 1, 555L, "p", Integer.MAX_VALUE)));
  }

  @ParameterizedTest
  @MethodSource("listMalformedMessages")
  void rejectsMalformedMessage(List<Object> fields) {
    assertThatThrownBy(() -> decodeFields(fields.toArray()))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContaining("malformed message at LSN 1/A0");
  }

  private static RowChangeMessage decodeChange(Operation expectedOperation, Object... fields) {
    RowChangeMessage change = (RowChangeMessage) decodeFields(fields);
    assertThat(change.operation()).isEqualTo(expectedOperation);
    assertThat(change.lsn()).isEqualTo(LSN);
    assertThat(change.relationOid()).isEqualTo(OID);
    return change;
  }

  /**
   * Encodes each field as the protocol type that corresponds to its Java type, and decodes them.
   */
  private static @Nullable WalMessage decodeFields(Object... fields) {
    // The JDBC driver returns a slice that starts after the XLogData header.
    int headerBytes = 25;
    ByteBuffer buffer = ByteBuffer.allocate(256).position(headerBytes);
    for (Object field : fields) {
      switch (field) {
        case Character byte1 -> buffer.put((byte) byte1.charValue());
        case Byte int8 -> buffer.put(int8);
        case Short int16 -> buffer.putShort(int16);
        case Integer int32 -> buffer.putInt(int32);
        case Long int64 -> buffer.putLong(int64);
        case String string -> buffer.put(string.getBytes(UTF_8)).put((byte) 0);
        case byte[] bytes -> buffer.putInt(bytes.length).put(bytes);
        default -> throw new IllegalArgumentException("Unsupported field " + field);
      }
    }
    return PgOutputDecoder.decodeMessage(buffer.flip().position(headerBytes).slice(), LSN);
  }

  private static byte[] encodeText(String text) {
    return text.getBytes(UTF_8);
  }
}
