package io.shoveler.sink.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the substitution and validation of {@code table.name.format}. */
final class TableNameFormatTest {
  @ParameterizedTest
  @CsvSource({
    // Format, source schema, source table, expected schema, expected table.
    "${schema}.${table}, sales, orders, sales, orders",
    "${table}, sales, orders, public, orders",
    ".${table}, sales, orders, public, orders",
    "${database}.${schema}_${table}, sales, orders, shop, sales_orders",
    "${topic}, sales, orders, public, cdc.sales.orders",
    "raw.v1.${table}, sales, orders, raw, v1.orders",
    "${schema}_${table}, '', orders, public, public_orders",
    "${schema}.${table}, a.b, c.d, a.b, c.d",
    "${schema}.${table}, $1\\x, ${topic}, $1\\x, ${topic}"
  })
  void substitutesPlaceholders(
      String format, String schema, String table, String expectedSchema, String expectedTable) {
    SourceTableId tableId = new SourceTableId("cdc", "shop", schema, table);
    assertThat(new TableNameFormat(format).formatTableName(tableId, "cdc.sales.orders"))
        .isEqualTo(new TableName(expectedSchema, expectedTable));
  }

  @ParameterizedTest
  @CsvSource({
    "${schema}.${name}, ${name} is not one of",
    "${TABLE}, ${TABLE} is not one of",
    "${}, ${} is not one of",
    "' ', has no table name",
    "${schema}., has no table name"
  })
  void rejectsInvalidFormat(String format, String expectedMessage) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new TableNameFormat(format))
        .withMessageContaining(expectedMessage);
  }
}
