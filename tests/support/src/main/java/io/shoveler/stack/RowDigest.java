package io.shoveler.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/**
 * A digest of a query result that is independent of row order, and of whether Postgres or DuckDB
 * ran the query.
 */
public record RowDigest(long rowCount, long checksum) {
  public static RowDigest of(Connection connection, String query) {
    try (Statement statement = connection.createStatement();
        ResultSet resultSet = statement.executeQuery(query)) {
      MessageDigest hash = MessageDigest.getInstance("SHA-256");
      int columnCount = resultSet.getMetaData().getColumnCount();
      long rowCount = 0;
      long checksum = 0;
      for (; resultSet.next(); rowCount++) {
        for (int column = 1; column <= columnCount; column++) {
          String text = toCanonicalText(resultSet.getObject(column));
          hash.update((text == null ? "-" : text.length() + ":" + text).getBytes(UTF_8));
        }
        checksum += ByteBuffer.wrap(hash.digest()).getLong();
      }
      return new RowDigest(rowCount, checksum);
    } catch (SQLException | NoSuchAlgorithmException e) {
      throw new IllegalStateException("Cannot compute the digest of query " + query, e);
    }
  }

  private static @Nullable String toCanonicalText(@Nullable Object value) {
    return switch (value) {
      case null -> null;
      case java.sql.Timestamp timestamp -> timestamp.toInstant().toString();
      case OffsetDateTime time -> time.toInstant().toString();
      case BigDecimal number -> number.stripTrailingZeros().toPlainString();
      default -> value.toString();
    };
  }
}
