package io.shoveler.core;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.ByteBuffer;

/**
 * The position of a change in the history of the source. A change applies to a row only if its
 * position is greater than that of the row.
 *
 * @param epoch increases when the WAL history of the source restarts, for example after a restore
 * @param transaction orders transactions by commit
 * @param ordinal orders the changes within a transaction
 */
public record Position(long epoch, long transaction, long ordinal) implements Comparable<Position> {
  public static final int BYTES = 3 * Long.BYTES;
  public static final Position ZERO = new Position(0, 0, 0);
  public static final Position MAX = new Position(-1, -1, -1);

  public static Position fromBytes(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return new Position(buffer.getLong(), buffer.getLong(), buffer.getLong());
  }

  /** Parses the format of {@link #toString}. */
  @JsonCreator
  public static Position parse(String text) {
    int firstSeparator = text.indexOf('-');
    int secondSeparator = text.indexOf('-', firstSeparator + 1);
    try {
      return new Position(
          Long.parseUnsignedLong(text, 0, firstSeparator, 16),
          Long.parseUnsignedLong(text, firstSeparator + 1, secondSeparator, 16),
          Long.parseUnsignedLong(text, secondSeparator + 1, text.length(), 16));
    } catch (NumberFormatException | IndexOutOfBoundsException _) {
      throw new BadDataException(
          "source.position is not three hexadecimal numbers separated by '-'",
          "Do not modify source.position after the source connector writes it");
    }
  }

  /** Returns the stored representation, whose byte order equals the position order. */
  public byte[] toBytes() {
    return ByteBuffer.allocate(BYTES).putLong(epoch).putLong(transaction).putLong(ordinal).array();
  }

  public Position nextOrdinal() {
    return new Position(epoch, transaction, ordinal + 1);
  }

  public boolean isAfter(Position other) {
    return compareTo(other) > 0;
  }

  public Position max(Position other) {
    return isAfter(other) ? this : other;
  }

  public Position toTransactionStart() {
    return new Position(epoch, transaction, 0);
  }

  public boolean isInSameTransaction(Position other) {
    return epoch == other.epoch && transaction == other.transaction;
  }

  @Override
  public int compareTo(Position other) {
    if (epoch != other.epoch) {
      return Long.compareUnsigned(epoch, other.epoch);
    }
    return transaction != other.transaction
        ? Long.compareUnsigned(transaction, other.transaction)
        : Long.compareUnsigned(ordinal, other.ordinal);
  }

  @JsonValue
  @Override
  public String toString() {
    return Long.toHexString(epoch)
        + '-'
        + Long.toHexString(transaction)
        + '-'
        + Long.toHexString(ordinal);
  }
}
