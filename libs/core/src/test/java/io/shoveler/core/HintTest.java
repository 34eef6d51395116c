package io.shoveler.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class HintTest {
  @Test
  void replacesSettingNameOnlyInHint() {
    BadDataException error =
        new BadDataException("it is NULL", Hint.ofIdColumns("Set %s"))
            .withColumn("table.<name>.id-columns");
    assertThat(error)
        .hasMessage("column \"table.<name>.id-columns\": it is NULL. Set table.<name>.id-columns.");
    assertThat(error.formatMessage(error.getHint().withSettingName("fields")))
        .isEqualTo("column \"table.<name>.id-columns\": it is NULL. Set fields.");
  }

  @Test
  void keepsTextWithoutSettingVerbatim() {
    assertThat(Hint.of("Free 10% of the disk").withSettingName("fields").formatText())
        .isEqualTo("Free 10% of the disk");
    var error = new ShovelerException("Slot is lost.");
    assertThat(error.formatMessage(error.getHint())).isEqualTo("Slot is lost.");
  }

  @Test
  void identifiesResnapshotByKindNotText() {
    BadDataException error = BadDataException.ofSnapshotRequired("the row is missing");
    assertThat(error.withColumn("a").isSnapshotRequired()).isTrue();
    assertThat(
            new BadDataException("the row is missing", error.getHint().formatText())
                .isSnapshotRequired())
        .isFalse();
  }
}
