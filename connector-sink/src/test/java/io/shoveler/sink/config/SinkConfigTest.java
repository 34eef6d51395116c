package io.shoveler.sink.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.sink.DuckLakeSinkConnector;
import io.shoveler.sink.PostgresSinkConnector;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the parsing of the sink settings, and the validation that needs no database. */
final class SinkConfigTest {
  private static final SourceTableId SOURCE_TABLE =
      new SourceTableId("cdc", "shop", "sales", "orders");
  private static final TableName TARGET_TABLE = new TableName("raw", "sales_orders");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table.name.format               | ${name}   | ${name} is not one of
          batch.max.records               | 0         | at least 1
          batch.max.bytes                 | many      | Not a number
          commit.interval.ms              | -1        | at least 0
          history.tables                  | orders(   | Unclosed group
          history.retention.ms            | -2        | at least -1
          park.tables                     | *         | Dangling meta character
          unavailable.value.placeholder   | ''        | non-empty
          batch.max.record                | 1         | batch.max.records
          connection.timeout              | 1         | Valid settings with the same prefix
          ducklake.flush.rows             | 0         | at least 1
          ducklake.file.deleted.share     | 1.5       | no more than 1
          table.id-columns                | id        | table.<name>.<option>
          table.orders.id-column          | id        | id-columns is the nearest
          table.orders.id-columns         | id, "id"  | names a column twice
          table.orders.delete-mode        | logical   | neither hard nor soft
          table.orders.renamed-columns    | total     | column:value
          table.orders.column-types       | a:nothing | nothing
          stream.table.totals.sql         | SELECT 1  | stream.table.<name>.<option>
          stream.table.other.schedule     | 1s        | Set stream.table.other.query
          stream.table.totals.schedule    | often     | often
          stream.table.totals.refresh-mode| lazy      | AUTO, DIFFERENTIAL or FULL
          stream.table.totals.publish     | yes       | neither true nor false
          """)
  void reportsErrorOnlyOnInvalidKey(String key, String value, String expectedMessage) {
    Map<String, String> settings = createSettings(Map.of(key, value));
    settings.put("stream.table.totals.query", "SELECT count(*) FROM orders");

    assertThat(new DuckLakeSinkConnector().validate(settings).configValues())
        .filteredOn(configValue -> !configValue.errorMessages().isEmpty())
        .singleElement()
        .satisfies(configValue -> {
          assertThat(configValue.name()).isEqualTo(key);
          assertThat(String.join(" ", configValue.errorMessages())).contains(expectedMessage);
        });
  }

  @Test
  void rejectsLakeSettingOnPostgresSink() {
    assertThat(
            new PostgresSinkConnector()
                .validate(createSettings(Map.of("ducklake.flush.rows", "1")))
                .configValues())
        .filteredOn(configValue -> !configValue.errorMessages().isEmpty())
        .extracting(configValue -> configValue.name())
        .containsExactly("ducklake.flush.rows");
  }

  @Test
  void defaultsCommitIntervalByTarget() {
    Map<String, String> settings = createSettings(Map.of());
    assertThat(new PostgresSinkConnector().createComponentFactory(settings).getBatchLimits())
        .isEqualTo(new BatchLimits(50_000, 48 * 1024 * 1024, Duration.ZERO));
    assertThat(new DuckLakeSinkConnector().createComponentFactory(settings).getBatchLimits())
        .isEqualTo(new BatchLimits(50_000, 48 * 1024 * 1024, Duration.ofMillis(100)));
  }

  @ParameterizedTest
  @CsvSource({
    "orders, true",
    "sales\\.orders, true",
    "sales_orders, true",
    "raw\\..*, true",
    "'users, ord.*', true",
    "order, false",
    "raw\\.orders, false",
    "'', false"
  })
  void matchesEntireSourceOrTargetName(String patterns, boolean expectsMatch) {
    assertThat(
            createConfig(Map.of("park.tables", patterns))
                .getParkableTables()
                .test(SOURCE_TABLE, TARGET_TABLE))
        .isEqualTo(expectsMatch);
  }

  @ParameterizedTest
  @CsvSource({
    "topics, 'a.b , c', a.b, true",
    "topics, 'a.b , c', c, true",
    "topics, a.b, axb, false",
    "topics.regex, cdc\\..*, cdc.orders, true",
    "topics.regex, cdc, cdc.orders, false"
  })
  void filtersTopicsAsConnectDoes(String key, String value, String topic, boolean expectsMatch) {
    assertThat(createConfig(Map.of(key, value)).getTopicFilter().test(topic))
        .isEqualTo(expectsMatch);
  }

  private static SinkConfig createConfig(Map<String, String> overrides) {
    return new SinkConfig(SinkConfig.createConfigDef(0), createSettings(overrides));
  }

  private static Map<String, String> createSettings(Map<String, String> overrides) {
    Map<String, String> settings = new HashMap<>(overrides);
    // The driver rejects this URL, so that no test can open a connection.
    settings.put(SinkConfig.URL, "jdbc:unused");
    return settings;
  }
}
