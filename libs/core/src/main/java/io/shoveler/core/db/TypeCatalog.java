package io.shoveler.core.db;

import io.shoveler.core.ColumnType;
import io.shoveler.core.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the type OIDs of one database to column types. Results are cached, so only a new
 * instance sees later DDL.
 */
public final class TypeCatalog {
  private static final Pattern MODIFIER_PATTERN = Pattern.compile("\\(([^()]*)\\)[a-z ]*$");

  private record TypeCacheKey(long oid, int modifier) {}

  /**
   * A row of {@code pg_type}.
   *
   * @param innerOid the OID of the element type, base type, subtype or range type, or 0 if there is
   *     none
   */
  private record PgTypeRow(
      @Nullable String schema,
      String name,
      String kind,
      boolean array,
      long innerOid,
      int innerModifier,
      String formattedName) {}

  private record CompositeAttribute(String name, long typeOid, int modifier) {}

  private final PostgresConnection database;
  private final int moneyFractionDigits;
  private final Map<TypeCacheKey, ColumnType> cache = new HashMap<>();

  public TypeCatalog(PostgresConnection database) {
    this(database, 2);
  }

  /**
   * Creates a catalog with an empty cache.
   *
   * @param moneyFractionDigits the number of fraction digits of the database's currency
   */
  public TypeCatalog(PostgresConnection database, int moneyFractionDigits) {
    this.database = database;
    this.moneyFractionDigits = moneyFractionDigits;
  }

  /**
   * Returns the column type with the given {@code oid} and type {@code modifier}.
   *
   * @param dimensions the declared number of dimensions, if the type is an array
   */
  public ColumnType resolveType(long oid, int modifier, int dimensions) {
    ColumnType type = resolveType(oid, modifier);
    return type.kind() == TypeKind.ARRAY && dimensions > 1
        ? new ColumnType(TypeKind.ARRAY, null, "", Integer.toString(dimensions), type.members())
        : type;
  }

  private ColumnType resolveType(long oid, int modifier) {
    TypeCacheKey key = new TypeCacheKey(oid, modifier);
    ColumnType type = cache.get(key);
    if (type == null) {
      // A type that the WAL refers to may have been dropped since.
      type =
          queryType(oid, modifier)
              .map(typeRow -> toColumnType(typeRow, oid, modifier))
              .orElse(ColumnType.TEXT);
      cache.put(key, type);
    }
    return type;
  }

  private Optional<PgTypeRow> queryType(long oid, int modifier) {
    return database.queryFirst(
        """
        SELECT nullif(nspname, 'pg_catalog'), typname, typtype, e.oid IS NOT NULL,
               coalesce(e.oid, r.rngsubtype, m.rngtypid, typbasetype)::int8, typtypmod, format_type(t.oid, ?)
        FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
        LEFT JOIN LATERAL (SELECT oid FROM pg_type WHERE oid = t.typelem AND typarray = t.oid) e ON true
        LEFT JOIN pg_range r ON r.rngtypid = t.oid
        LEFT JOIN pg_range m ON m.rngmultitypid = t.oid
        WHERE t.oid = ?::int8::oid\
        """,
        row ->
            new PgTypeRow(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getBoolean(4),
                row.getLong(5),
                row.getInt(6),
                row.getString(7)),
        modifier,
        oid);
  }

  private ColumnType toColumnType(PgTypeRow typeRow, long oid, int modifier) {
    if (typeRow.array()) {
      return ColumnType.ofArray(resolveType(typeRow.innerOid(), modifier));
    }
    return switch (typeRow.kind()) {
      case "d" -> createWrapperType(TypeKind.DOMAIN, typeRow);
      case "r" -> createWrapperType(TypeKind.RANGE, typeRow);
      case "m" -> createWrapperType(TypeKind.MULTIRANGE, typeRow);
      case "e" ->
          new ColumnType(TypeKind.ENUM, typeRow.schema(), typeRow.name(), "", queryEnumLabels(oid));
      case "c" ->
          new ColumnType(
              TypeKind.COMPOSITE, typeRow.schema(), typeRow.name(), "", queryAttributes(oid));
      default ->
          typeRow.schema() == null
              ? ColumnType.ofBuiltIn(typeRow.name(), formatModifier(typeRow, modifier))
              : new ColumnType(
                  TypeKind.OTHER,
                  typeRow.schema(),
                  typeRow.name(),
                  formatModifier(typeRow, modifier),
                  List.of());
    };
  }

  private ColumnType createWrapperType(TypeKind kind, PgTypeRow typeRow) {
    return new ColumnType(
        kind,
        typeRow.schema(),
        typeRow.name(),
        "",
        List.of(
            new ColumnType.TypeMember(
                "", resolveType(typeRow.innerOid(), typeRow.innerModifier()))));
  }

  private String formatModifier(PgTypeRow typeRow, int modifier) {
    if (typeRow.schema() == null && typeRow.name().equals("money")) {
      return Integer.toString(moneyFractionDigits);
    }
    if (modifier < 0) {
      return "";
    }
    if (typeRow.schema() == null && typeRow.name().equals("interval")) {
      // Postgres prints interval fields as keywords, but also accepts this bit mask.
      int precision = modifier & 0xFFFF;
      return (modifier >> 16) + (precision == 0xFFFF ? "" : "," + precision);
    }
    Matcher matcher = MODIFIER_PATTERN.matcher(typeRow.formattedName());
    return matcher.find() ? matcher.group(1).replace(" ", "") : "";
  }

  private List<ColumnType.TypeMember> queryEnumLabels(long oid) {
    return database.queryRows(
        "SELECT enumlabel FROM pg_enum WHERE enumtypid = ?::int8::oid ORDER BY enumsortorder",
        row -> new ColumnType.TypeMember(row.getString(1), null),
        oid);
  }

  private List<ColumnType.TypeMember> queryAttributes(long oid) {
    return database
        .queryRows(
            """
            SELECT attname, atttypid::int8, atttypmod FROM pg_attribute JOIN pg_type t ON attrelid = typrelid
            WHERE t.oid = ?::int8::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
            """,
            row -> new CompositeAttribute(row.getString(1), row.getLong(2), row.getInt(3)),
            oid)
        .stream()
        .map(attribute ->
            new ColumnType.TypeMember(
                attribute.name(), resolveType(attribute.typeOid(), attribute.modifier())))
        .toList();
  }
}
