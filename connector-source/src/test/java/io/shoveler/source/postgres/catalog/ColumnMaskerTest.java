package io.shoveler.source.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.source.config.SourceConfig;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ColumnMaskerTest {
  private static final TableName TABLE = new TableName("public", "t");

  /** Signatures are stored in offsets, so a different value would re-snapshot the table. */
  @ParameterizedTest
  @CsvSource({
    "column.truncate.to.2.chars, text, 0, 2,",
    "column.truncate.to.65535.chars, text, 0, 65535,",
    "column.truncate.to.65536.chars, text, 0, 65536, 65536",
    "column.truncate.to.70000.chars, text, 0, 65536, 70000",
    "column.truncate.to.80000.chars, jsonb, 0, 65536, 80000",
    "column.truncate.to.32766.chars, bytea, 0, 65534,",
    "column.truncate.to.32767.chars, bytea, 0, 65536, 32767",
    "column.mask.with.3.chars, text, *, 3,",
    "column.mask.with.70000.chars, text, *, 70000,"
  })
  void reportsTruncationLengthThatSignatureOmits(
      String key,
      String typeName,
      String character,
      int characterCount,
      @Nullable Integer expectedLength) {
    ColumnMasker masker = createMasker(Map.of(key, "public.t.c"));
    ColumnType type = ColumnType.ofBuiltIn(typeName, "");

    assertThat(masker.computeSignature(TABLE, "c", type))
        .isEqualTo("=" + character.repeat(characterCount).hashCode());
    assertThat(masker.findLongTruncationLength(TABLE, "c", type)).isEqualTo(expectedLength);
  }

  @Test
  void ignoresTruncationThatDoesNotApply() {
    ColumnMasker masker =
        createMasker(
            Map.of(
                "column.truncate.to.70000.chars", "public.t.(masked|excluded|number)",
                "column.mask.with.3.chars", "public.t.masked",
                "column.exclude.list", "public.t.excluded"));

    assertThat(masker.findLongTruncationLength(TABLE, "masked", ColumnType.TEXT)).isNull();
    assertThat(masker.findLongTruncationLength(TABLE, "excluded", ColumnType.TEXT)).isNull();
    assertThat(masker.findLongTruncationLength(TABLE, "number", ColumnType.INT32)).isNull();
    assertThat(masker.findLongTruncationLength(TABLE, "other", ColumnType.TEXT)).isNull();
    assertThat(masker.computeSignature(TABLE, "excluded", ColumnType.TEXT)).isEqualTo("-");
    assertThat(masker.computeSignature(TABLE, "other", ColumnType.TEXT)).isEmpty();
  }

  private static ColumnMasker createMasker(Map<String, String> columnSettings) {
    Map<String, String> settings = new HashMap<>(columnSettings);
    settings.put("topic.prefix", "shop");
    return new ColumnMasker(new SourceConfig(settings));
  }
}
