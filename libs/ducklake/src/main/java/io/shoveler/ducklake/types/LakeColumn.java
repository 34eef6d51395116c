package io.shoveler.ducklake.types;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column of a lake table, or a field of a nested column.
 *
 * @param id the column id, which is also its field id in Parquet files
 * @param order its sort order among its siblings
 * @param typeName the DuckLake type name, such as {@code int32} or {@code list}
 * @param type determines the Java class of its values
 * @param initialDefault the value, in DuckDB's text format, of rows that were written before the
 *     column was added
 */
public record LakeColumn(
    long id,
    long order,
    String name,
    String typeName,
    ColumnType type,
    @Nullable String initialDefault,
    List<LakeColumn> children) {
  /** The name of the column that identifies a row in a managed table. */
  public static final String ROW_ID = "_row_id";

  /** The name of the column that orders the versions of a row in a managed table. */
  public static final String POSITION = "_position";

  /** The DuckLake row id, stored in files whose row ids are not consecutive. */
  public static final LakeColumn LAKE_ROW_ID =
      createInternalColumn(2147483540, "_ducklake_internal_row_id");

  /**
   * The id of the snapshot that inserted or deleted a row, stored in files that span several
   * snapshots.
   */
  public static final LakeColumn SNAPSHOT_ID =
      createInternalColumn(2147483539, "_ducklake_internal_snapshot_id");

  /** Creates a column from its catalog definition. */
  public static LakeColumn fromCatalog(
      long id,
      long order,
      String name,
      String typeName,
      @Nullable String initialDefault,
      List<LakeColumn> children) {
    ColumnType type = LakeTypes.parseScalarType(typeName);
    if (typeName.equals("list")) {
      ColumnType elementType = children.getFirst().type();
      if (elementType.kind() != TypeKind.ARRAY && !elementType.equals(LakeTypes.UNSUPPORTED_TYPE)) {
        type = ColumnType.ofArray(elementType);
      }
    }
    return new LakeColumn(id, order, name, typeName, type, initialDefault, children);
  }

  /** Creates a column of a storage type. The element of a list gets {@code id + 1}. */
  public static LakeColumn of(
      long id, long order, String name, ColumnType type, @Nullable String initialDefault) {
    List<LakeColumn> children =
        type.kind() == TypeKind.ARRAY
            ? List.of(of(id + 1, id + 1, "element", type.getInnerType(), null))
            : List.of();
    return fromCatalog(id, order, name, LakeTypes.toDuckLakeName(type), initialDefault, children);
  }

  /**
   * Folds the case of a schema, table or column name, so that names which DuckDB treats as
   * identical are equal.
   */
  public static String foldCase(String name) {
    return Ascii.toLowerCase(name);
  }

  /** Returns this column and all its nested fields, parents first. */
  public Stream<LakeColumn> streamWithDescendants() {
    return Stream.concat(
        Stream.of(this), children.stream().flatMap(LakeColumn::streamWithDescendants));
  }

  /** Returns an alias for DuckDB SQL that cannot collide with user-defined names. */
  public String getAlias() {
    return "c" + id;
  }

  /** Returns the type in DuckDB's SQL syntax. */
  public String getDuckDbType() {
    return switch (typeName) {
      case "list" -> children.getFirst().getDuckDbType() + "[]";
      case "map" ->
          children.stream().map(LakeColumn::getDuckDbType).collect(joining(", ", "map(", ")"));
      case "struct" ->
          children.stream()
              .map(field -> Sql.quoteIdentifier(field.name) + " " + field.getDuckDbType())
              .collect(joining(", ", "struct(", ")"));
      default -> LakeTypes.toDuckDbName(typeName);
    };
  }

  /** Returns {@link #initialDefault} as a SQL string literal. */
  public String getDefaultLiteral() {
    return initialDefault == null ? "NULL::varchar" : Sql.quoteLiteral(initialDefault);
  }

  private static LakeColumn createInternalColumn(long id, String name) {
    return new LakeColumn(id, id, name, "int64", ColumnType.INT64, null, List.of());
  }
}
