package io.shoveler.cli.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.RowId;
import io.shoveler.core.TypeKind;
import io.shoveler.engine.schema.MirrorColumn;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The summary of a row that is retained while two tables are compared.
 *
 * @param key the row id, or the digest in a keyless table
 * @param changedConcurrently whether the target row was written after the comparison started
 * @param sizeBytes the approximate heap size of the complete row
 * @param handle identifies the row for a later lookup: its source version, or its target id and key
 */
record RowFingerprint(
    boolean inSource,
    RowId key,
    HashCode digest,
    boolean changedConcurrently,
    long sizeBytes,
    byte[] handle) {
  /**
   * Returns {@code value} in a form that can be compared. An array is text, in which a lake and
   * Postgres may represent an element differently: 1e+23 and 9.999999999999999e+22 are the same
   * float.
   */
  static @Nullable Object normalizeValue(ColumnType declaredType, @Nullable Object value) {
    ColumnType type = declaredType.getBaseType();
    if (value == null
        || type.kind() != TypeKind.ARRAY
        || type.getInnerType().getBaseType().kind().isText()) {
      return value;
    }
    PostgresLiterals.ArrayValue array = PostgresLiterals.parseArray((String) value);
    StringBuilder text = new StringBuilder().append(array.lengths()).append(array.lowerBounds());
    for (String element : array.elements()) {
      text.append(',')
          .append(
              element == null
                  ? null
                  : ColumnValues.formatValue(
                      type.getInnerType(), ColumnValues.parseValue(type.getInnerType(), element)));
    }
    return text.toString();
  }

  static HashCode computeDigest(List<MirrorColumn> columns, @Nullable Object[] values) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (int i = 0; i < columns.size(); i++) {
      Object value = normalizeValue(columns.get(i).targetColumn().type(), values[i]);
      if (value == null) {
        hasher.putInt(-1);
      } else if (value instanceof Long number) {
        hasher.putInt(-2).putLong(number);
      } else {
        byte[] bytes =
            value instanceof byte[] rawBytes ? rawBytes : value.toString().getBytes(UTF_8);
        hasher.putInt(bytes.length).putBytes(bytes);
      }
    }
    return hasher.hash();
  }

  static RowFingerprint readFrom(DataInput in) throws IOException {
    return new RowFingerprint(
        in.readBoolean(),
        new RowId(readBytes(in)),
        HashCode.fromBytes(readBytes(in)),
        in.readBoolean(),
        in.readLong(),
        readBytes(in));
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeBoolean(inSource);
    writeBytes(out, key.getBytes());
    writeBytes(out, digest.asBytes());
    out.writeBoolean(changedConcurrently);
    out.writeLong(sizeBytes);
    writeBytes(out, handle);
  }

  String getSourceVersion() {
    return new String(handle, UTF_8);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  private static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
