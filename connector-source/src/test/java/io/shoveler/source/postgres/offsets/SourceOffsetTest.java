package io.shoveler.source.postgres.offsets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.ShovelerException;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class SourceOffsetTest {
  private static final SourceOffset OFFSET = new SourceOffset(7, "42:1", 1000, 900, 77, "t", "s");

  @Test
  void writesStoredKeys() {
    assertThat(OFFSET.toMap())
        .isEqualTo(
            Map.of(
                "format",
                1L,
                "epoch",
                7L,
                "cluster",
                "42:1",
                "lsn",
                1000L,
                "commit_lsn",
                900L,
                "commit_time",
                77L,
                "tables",
                "t",
                "copies",
                "s"));
    assertThat(SourceOffset.from(OFFSET.toMap())).isEqualTo(OFFSET);
  }

  @Test
  void readsSmallNumbersThatJsonParsesAsIntegers() {
    assertThat(
            SourceOffset.from(
                Map.of(
                    "format",
                    1,
                    "epoch",
                    7,
                    "cluster",
                    "42:1",
                    "lsn",
                    1000,
                    "commit_lsn",
                    900,
                    "commit_time",
                    77,
                    "tables",
                    "t",
                    "copies",
                    "s")))
        .isEqualTo(OFFSET);
  }

  @Test
  void ignoresMissingAndDebeziumOffsets() {
    assertThat(SourceOffset.from(null)).isNull();
    assertThat(SourceOffset.from(Map.of("lsn", 1000L, "txId", 5L, "ts_usec", 77L))).isNull();
  }

  @Test
  void rejectsLaterFormat() {
    assertThatThrownBy(() -> SourceOffset.from(Map.of("format", 2L)))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContainingAll("has format 2", "supports format 1");
  }
}
