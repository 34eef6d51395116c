package io.shoveler.engine.target.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import io.shoveler.core.TypeWidening;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.TypeCatalog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Creates the source's enum, domain, composite and range types in the target. Domains are created
 * without their constraints, which the source has already enforced.
 *
 * @param oldColumnTypes the types of the table's columns before the current schema change
 */
record UserTypeSynchronizer(PostgresConnection database, List<ColumnType> oldColumnTypes) {
  UserTypeSynchronizer(PostgresConnection database) {
    this(database, List.of());
  }

  /**
   * Returns {@code type}, with text substituted for any type that this server lacks and that cannot
   * be created.
   */
  ColumnType toStorableType(ColumnType type) {
    if (type.kind() == TypeKind.OTHER
        && (type.name().startsWith("reg") && type.schema() == null
            || findTypeKind(type).isEmpty())) {
      // A reg* value refers to an object in the source, and an extension may not be installed.
      return ColumnType.TEXT;
    }
    if (type.schema() == null && type.kind() != TypeKind.ARRAY && !type.members().isEmpty()) {
      return type;
    }
    List<ColumnType.TypeMember> members =
        type.members().stream()
            .map(member ->
                new ColumnType.TypeMember(
                    member.name(), member.type() == null ? null : toStorableType(member.type())))
            .toList();
    ColumnType storedType =
        new ColumnType(type.kind(), type.schema(), type.name(), type.modifier(), members);
    // Text sorts differently from the type that it replaces, and box[] has its own delimiter.
    return storedType.equals(type)
            || type.kind() == TypeKind.DOMAIN
            || type.kind() == TypeKind.COMPOSITE
        ? storedType
        : ColumnType.TEXT;
  }

  /** Creates or updates {@code type} and its nested types. */
  void ensureType(ColumnType type) {
    if (type.kind() == TypeKind.MULTIRANGE && type.schema() != null) {
      ensureRange(type.getInnerType(), ", multirange_type_name = " + type.toSqlWithoutModifier());
    }
    type.members().stream()
        .map(ColumnType.TypeMember::type)
        .filter(Objects::nonNull)
        .forEach(this::ensureType);
    if (type.schema() == null) {
      return;
    }
    String name = type.toSqlWithoutModifier();
    Runnable ensureDefinition =
        switch (type.kind()) {
          case ENUM ->
              () -> {
                createTypeIfAbsent(type, "e", "CREATE TYPE " + name + " AS ENUM ()");
                addEnumLabels(type);
              };
          case COMPOSITE ->
              () -> {
                createTypeIfAbsent(type, "c", "CREATE TYPE " + name + " AS ()");
                synchronizeAttributes(type);
              };
          case DOMAIN ->
              () ->
                  createTypeIfAbsent(
                      type, "d", "CREATE DOMAIN " + name + " AS " + type.getInnerType().toSql());
          case RANGE -> () -> ensureRange(type, "");
          // Postgres creates these with their inner type.
          case ARRAY, MULTIRANGE -> () -> {};
          // These are built in, or belong to an extension.
          case BOOLEAN,
              INT16,
              INT32,
              INT64,
              FLOAT32,
              FLOAT64,
              NUMERIC,
              MONEY,
              BYTES,
              UUID,
              DATE,
              TIME,
              TIMESTAMP,
              TIMESTAMPTZ,
              TEXT,
              CHAR,
              JSON,
              TIMETZ,
              INTERVAL,
              INET,
              OTHER ->
              () -> {};
        };
    ensureDefinition.run();
  }

  private void ensureRange(ColumnType range, String options) {
    ensureType(range.getInnerType());
    createTypeIfAbsent(
        range,
        "r",
        "CREATE TYPE "
            + range.toSqlWithoutModifier()
            + " AS RANGE (subtype = "
            + range.getInnerType().toSqlWithoutModifier()
            + options
            + ")");
  }

  private void createTypeIfAbsent(ColumnType type, String expectedKind, String ddl) {
    Optional<String> kind = findTypeKind(type);
    if (kind.isEmpty()) {
      database.createSchemaIfAbsent(requireNonNull(type.schema()));
      database.executeVerbatim(ddl);
    } else if (!kind.get().equals(expectedKind)
        || (type.kind() == TypeKind.DOMAIN
            && !TypeWidening.canRepresent(readTargetType(type), type))) {
      throw createTypeMismatchError(type);
    }
  }

  /** Returns the target's definition of the type with the same name as {@code type}. */
  ColumnType readTargetType(ColumnType type) {
    long oid =
        database
            .queryFirst(
                "SELECT ?::regtype::oid::int8", row -> row.getLong(1), type.toSqlWithoutModifier())
            .orElseThrow();
    return new TypeCatalog(database).resolveType(oid, -1, 1);
  }

  /**
   * Adds missing labels. None is removed, because stored rows and out-of-order events may still use
   * a renamed label.
   */
  private void addEnumLabels(ColumnType type) {
    Set<String> existingLabels =
        new HashSet<>(
            database.queryRows(
                "SELECT enumlabel FROM pg_enum WHERE enumtypid = ?::regtype",
                row -> row.getString(1),
                type.toSqlWithoutModifier()));
    String nextLabel = null;
    for (ColumnType.TypeMember label : type.members().reversed()) {
      if (!existingLabels.contains(label.name())) {
        database.executeVerbatim(
            "ALTER TYPE "
                + type.toSqlWithoutModifier()
                + " ADD VALUE "
                + Sql.quoteLiteral(label.name())
                + (nextLabel == null ? "" : " BEFORE " + Sql.quoteLiteral(nextLabel)));
      }
      nextLabel = label.name();
    }
  }

  /**
   * Renames, drops and adds attributes. Values are positional, so comparing names suffices. Tables
   * that share the type receive its changes at different times, so a table drops an attribute only
   * if its own old type had it.
   */
  private void synchronizeAttributes(ColumnType type) {
    List<String> expectedNames = getAttributeNames(type);
    List<String> oldNames =
        oldColumnTypes.stream()
            .flatMap(CompositeValueAdapter::findCompositeTypes)
            .filter(oldType -> oldType.toSqlWithoutModifier().equals(type.toSqlWithoutModifier()))
            .findFirst()
            .map(UserTypeSynchronizer::getAttributeNames)
            .orElse(List.of());
    if (expectedNames.equals(oldNames)) {
      return;
    }
    List<String> existingNames = getAttributeNames(readTargetType(type));
    List<String> resultingNames = new ArrayList<>();
    String alterPrefix = "ALTER TYPE " + type.toSqlWithoutModifier();
    for (int i = 0; i < existingNames.size(); i++) {
      String name = existingNames.get(i);
      if (!expectedNames.contains(name)
          && expectedNames.size() == existingNames.size()
          && !existingNames.contains(expectedNames.get(i))) {
        database.executeVerbatim(
            alterPrefix
                + " RENAME ATTRIBUTE "
                + Sql.quoteIdentifier(name)
                + " TO "
                + Sql.quoteIdentifier(expectedNames.get(i)));
        resultingNames.add(expectedNames.get(i));
      } else if (!expectedNames.contains(name) && oldNames.contains(name)) {
        database.executeVerbatim(alterPrefix + " DROP ATTRIBUTE " + Sql.quoteIdentifier(name));
      } else {
        resultingNames.add(name);
      }
    }
    int commonCount = Math.min(resultingNames.size(), expectedNames.size());
    if (!resultingNames.subList(0, commonCount).equals(expectedNames.subList(0, commonCount))) {
      throw createTypeMismatchError(type);
    }
    for (ColumnType.TypeMember member : type.members().subList(commonCount, expectedNames.size())) {
      database.executeVerbatim(
          alterPrefix
              + " ADD ATTRIBUTE "
              + Sql.quoteIdentifier(member.name())
              + " "
              + requireNonNull(member.type()).toSql());
    }
  }

  private static List<String> getAttributeNames(ColumnType composite) {
    return composite.members().stream().map(ColumnType.TypeMember::name).toList();
  }

  private Optional<String> findTypeKind(ColumnType type) {
    return database.queryFirst(
        "SELECT typtype FROM pg_type JOIN pg_namespace n ON n.oid = typnamespace WHERE nspname = ? AND typname = ?",
        row -> row.getString(1),
        requireNonNullElse(type.schema(), "pg_catalog"),
        type.name());
  }

  private static ShovelerException createTypeMismatchError(ColumnType type) {
    return new ShovelerException(
        "the target's type "
            + type
            + " is defined differently from the source's. Alter it to match, or make the column text in table.<name>.column-types.");
  }
}
