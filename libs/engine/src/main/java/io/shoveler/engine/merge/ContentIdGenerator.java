package io.shoveler.engine.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Generates row ids for a keyless table: a digest of the row's values, followed by a suffix that
 * distinguishes equal rows.
 */
public final class ContentIdGenerator {
  private static final byte FORMAT_TAG = 0x02;
  private static final int DIGEST_BYTES = 17;

  private final List<TargetColumn> columns;
  private final @Nullable Object[] backfillValues;

  public ContentIdGenerator(TableLayout layout) {
    columns = layout.columns();
    backfillValues = columns.stream().map(TargetColumn::parseBackfill).toArray();
  }

  /** Returns {@code row} with its id recomputed, after its values were changed in place. */
  public MirrorRow withRecomputedId(MirrorRow row) {
    byte[] id = row.id().getBytes();
    return new MirrorRow(
        appendSuffix(
            computeDigest(row.values()),
            id[0] == FORMAT_TAG
                ? Arrays.copyOfRange(id, DIGEST_BYTES, id.length)
                : RowIdEncoder.toIndexKey(row.id())),
        row.position(),
        row.changedAtMicros(),
        row.values());
  }

  /** Returns the id prefix of every row with {@code values}. */
  public RowId computeDigest(@Nullable Object[] values) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value instanceof UnavailableValue) {
        throw new BadDataException(
            columns.get(i).name(),
            "the table has no key, and the change lacks this value",
            "Run ALTER TABLE ... REPLICA IDENTITY FULL on the source");
      }
      // Omitting backfill values preserves the ids of existing rows when a column is added.
      if (!ColumnValues.areIdentical(value, backfillValues[i])) {
        String valueText =
            value == null ? "" : ColumnValues.formatValue(columns.get(i).type(), value);
        text.append(columns.get(i).id())
            .append(':')
            .append(value == null ? -1 : valueText.length())
            .append(':')
            .append(valueText);
      }
    }
    byte[] digest = new byte[DIGEST_BYTES];
    digest[0] = FORMAT_TAG;
    Hashing.sha256().hashString(text, UTF_8).writeBytesTo(digest, 1, DIGEST_BYTES - 1);
    return new RowId(digest);
  }

  static RowId extractDigest(RowId id) {
    return new RowId(Arrays.copyOf(id.getBytes(), DIGEST_BYTES));
  }

  static RowId createInsertId(RowMutation mutation) {
    return createRowId(mutation.row().id(), mutation.row().position(), mutation.offset());
  }

  /**
   * Returns the id of a row with {@code digest} that is inserted at {@code position}.
   *
   * @param serial distinguishes equal rows with the same position
   */
  public static RowId createRowId(RowId digest, Position position, long serial) {
    return appendSuffix(
        digest,
        ByteBuffer.allocate(Position.BYTES + Long.BYTES)
            .put(position.toBytes())
            .putLong(serial)
            .array());
  }

  private static RowId appendSuffix(RowId digest, byte[] suffix) {
    return new RowId(Bytes.concat(digest.getBytes(), suffix));
  }
}
