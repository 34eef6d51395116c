package io.shoveler.core;

/** Determines which type changes are lossless. */
public final class TypeWidening {
  private TypeWidening() {}

  /** Returns whether {@code wideType} represents every value of {@code narrowType} exactly. */
  public static boolean canRepresent(ColumnType wideType, ColumnType narrowType) {
    ColumnType to = wideType.getBaseType();
    ColumnType from = narrowType.getBaseType();
    return switch (to.kind()) {
      case INT16, INT32, INT64 ->
          to.equals(from)
              || (from.kind().isInteger()
                  && from.kind().compareTo(to.kind()) <= 0
                  && !to.name().equals("oid"));
      case MONEY -> from.kind() == TypeKind.MONEY;
      case FLOAT64 -> from.kind() == TypeKind.FLOAT32 || from.kind() == TypeKind.FLOAT64;
      case NUMERIC -> canRepresentNumber(to, from);
      case TEXT ->
          to.equals(from)
              || (from.kind() == TypeKind.TEXT
                  && !to.name().equals("name")
                  && isWithinLengthLimit(to, from));
      case TIME, TIMESTAMP, TIMESTAMPTZ, TIMETZ ->
          from.kind() == to.kind() && getFractionDigits(to) >= getFractionDigits(from);
      case ARRAY ->
          from.kind() == TypeKind.ARRAY && canRepresent(to.getInnerType(), from.getInnerType());
      case BOOLEAN,
          FLOAT32,
          BYTES,
          UUID,
          DATE,
          CHAR,
          JSON,
          INTERVAL,
          INET,
          ENUM,
          RANGE,
          MULTIRANGE,
          COMPOSITE,
          DOMAIN,
          OTHER ->
          to.toSqlWithoutModifier().equals(from.toSqlWithoutModifier())
              && (to.modifier().isEmpty() || to.modifier().equals(from.modifier()));
    };
  }

  private static boolean canRepresentNumber(ColumnType to, ColumnType from) {
    if (from.kind().isInteger()) {
      int digitCount = from.kind() == TypeKind.INT16 ? 5 : from.kind() == TypeKind.INT32 ? 10 : 19;
      return canRepresentNumber(to, ColumnType.ofNumeric(digitCount, 0));
    }
    return from.kind() == TypeKind.NUMERIC
        && (to.modifier().isEmpty()
            || (!from.modifier().isEmpty()
                && to.getScale() >= from.getScale()
                && to.getPrecision() - to.getScale() >= from.getPrecision() - from.getScale()));
  }

  private static boolean isWithinLengthLimit(ColumnType to, ColumnType from) {
    return to.modifier().isEmpty()
        || (!from.modifier().isEmpty() && to.getPrecision() >= from.getPrecision());
  }

  private static int getFractionDigits(ColumnType type) {
    return type.modifier().isEmpty() ? 6 : type.getPrecision();
  }
}
