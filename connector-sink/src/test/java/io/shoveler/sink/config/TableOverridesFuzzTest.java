package io.shoveler.sink.config;

import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.stack.MutationFuzzer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fuzzes the parsers of the {@code table.<name>.<option>} settings. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class TableOverridesFuzzTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          partition-by|year(at), bucket(8, id), "a,b"
          column-types|price:decimal(12,2), "a:""b" text[]
          backfill|note=null, n 0
          """)
  void parsesEveryOptionThatPassesValidation(String option, String sample) {
    MutationFuzzer.run(
        List.of(sample),
        List.of(),
        text -> {
          Map<String, String> settings = Map.of("table.t." + option, text);
          if (TableOverrides.validateSettings(settings).isEmpty()) {
            new TableOverrides(settings)
                .getTableSettings(
                    new SourceTableId("", "", "s", "t"), new TableName("s", "t"), false);
          }
        });
  }
}
