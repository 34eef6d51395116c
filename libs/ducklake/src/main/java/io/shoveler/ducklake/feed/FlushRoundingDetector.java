package io.shoveler.ducklake.feed;

import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.math.BigInteger;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Detects inlined values that DuckDB's flush changes. DuckDB cannot write some values to Parquet
 * exactly, so its flush rounds them, in all earlier snapshots too.
 */
final class FlushRoundingDetector {
  private static final Set<String> LOSSY_TYPES = Set.of("int128", "uint128", "interval", "timetz");
  private static final int EXACT_DOUBLE_BITS = 53;

  private FlushRoundingDetector() {}

  static boolean hasLossyType(LakeTableSchema schema) {
    return schema.columns().stream().anyMatch(FlushRoundingDetector::hasLossyType);
  }

  /** Returns whether a flush may change the inlined {@code row}. */
  static boolean mayBeRounded(LakeTableSchema schema, @Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      LakeColumn column = schema.columns().get(i);
      if (row[i] instanceof String text && hasLossyType(column) && mayBeRounded(column, text)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasLossyType(LakeColumn column) {
    return column.streamWithDescendants().anyMatch(field -> LOSSY_TYPES.contains(field.typeName()));
  }

  private static boolean mayBeRounded(LakeColumn column, String text) {
    return switch (column.typeName()) {
      case "int128", "uint128" -> new BigInteger(text).bitLength() > EXACT_DOUBLE_BITS;
      case "interval" -> !text.matches(".* (0|-?\\d+000)(\\.0*)? microseconds");
      case "timetz" -> !text.endsWith("+00");
      default -> true;
    };
  }
}
