package io.shoveler.source.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.shoveler.core.TableName;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.CatalogTable.PhysicalRelation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

final class ReplicaIdentityResolverTest {
  private static final TableName TABLE = new TableName("public", "t");
  private static final SourceConfig CONFIG =
      new SourceConfig(
          Map.of(
              "topic.prefix",
              "shop",
              "column.mask.with.3.chars",
              "public.t.masked",
              "column.exclude.list",
              "public.t.excluded"));
  private static final ColumnMasker MASKS = new ColumnMasker(CONFIG);
  private static final List<CatalogColumn> COLUMNS =
      List.of(
          buildColumn(1, "id", ""),
          buildColumn(2, "code", ""),
          buildColumn(3, "masked", ""),
          buildColumn(4, "excluded", ""),
          buildColumn(5, "total", "s"));

  static Stream<Arguments> listKeys() {
    return Stream.of(
        argumentSet("no key", List.of(), List.of(), false, List.of()),
        argumentSet("primary key", List.of(2, 1), List.of(), false, List.of(2, 1)),
        argumentSet("only an identity index", List.of(), List.of(2), false, List.of(2)),
        argumentSet("index includes the primary key", List.of(1), List.of(2, 1), false, List.of(1)),
        argumentSet("index omits the primary key", List.of(1), List.of(2), false, List.of(2)),
        argumentSet("masked key column", List.of(1, 3), List.of(), false, List.of()),
        argumentSet("excluded key column", List.of(4), List.of(), false, List.of()),
        argumentSet("key column outside the column list", List.of(9), List.of(), false, List.of()),
        argumentSet("unpublished generated key", List.of(5), List.of(), false, List.of()),
        argumentSet("published generated key", List.of(5), List.of(), true, List.of(5)));
  }

  @ParameterizedTest
  @MethodSource("listKeys")
  void resolvesKey(
      List<Integer> primaryKey,
      List<Integer> identityIndex,
      boolean publishesGeneratedColumns,
      List<Integer> expectedKey) {
    assertThat(
            new ReplicaIdentityResolver(CONFIG, MASKS, publishesGeneratedColumns, 18)
                .resolveKey(buildTable(primaryKey, identityIndex, List.of())))
        .isEqualTo(expectedKey);
  }

  /** The table has an unpublished generated column, which Postgres 18 rejects in an identity. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          17 | true  | true  | DEFAULT |
          17 | false | true  | FULL    |
          17 | true  | false | DEFAULT | SET LOGGED
          17 | false | true  | DEFAULT | REPLICA IDENTITY FULL
          17 | true  | true  | NOTHING | REPLICA IDENTITY FULL
          18 | true  | true  | DEFAULT |
          18 | true  | true  | FULL    | REPLICA IDENTITY DEFAULT
          18 | false | true  | FULL    | ADD PRIMARY KEY (...), REPLICA IDENTITY DEFAULT
          """)
  void buildsRepairStatements(
      int serverVersion,
      boolean hasKey,
      boolean logged,
      String identity,
      @Nullable String expectedAction) {
    PhysicalRelation relation =
        new PhysicalRelation(
            100,
            TABLE,
            100,
            logged,
            identity.equals("FULL"),
            hasKey && identity.equals("DEFAULT"),
            0);
    CatalogTable table = buildTable(hasKey ? List.of(1) : List.of(), List.of(), List.of(relation));

    assertThat(
            new ReplicaIdentityResolver(CONFIG, MASKS, false, serverVersion)
                .buildRepairStatements(table))
        .isEqualTo(
            expectedAction == null
                ? List.of()
                : List.of("ALTER TABLE " + TABLE.toSql() + " " + expectedAction + ";"));
  }

  private static CatalogColumn buildColumn(int number, String name, String generated) {
    return new CatalogColumn(number, name, 25, -1, 0, true, 1, null, generated, null, "text");
  }

  private static CatalogTable buildTable(
      List<Integer> primaryKey, List<Integer> identityIndex, List<PhysicalRelation> relations) {
    return new CatalogTable(
        100,
        TABLE,
        false,
        false,
        COLUMNS,
        COLUMNS.size(),
        primaryKey,
        identityIndex,
        relations,
        1,
        null,
        0,
        true,
        true,
        false);
  }
}
