package io.shoveler.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import io.shoveler.core.RowId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that {@link KeyRangeChecksums} reports every key whose source and target rows differ. */
final class KeyRangeChecksumsTest {
  private static final int KEY_COUNT = 40_000;

  @ParameterizedTest
  @ValueSource(ints = {1, 997, KEY_COUNT})
  void reportsEachMismatchedKeyOnceInOrder(int mismatchInterval) {
    List<Integer> mismatchedKeys = new ArrayList<>();
    try (KeyRangeChecksums ranges = new KeyRangeChecksums(5000)) {
      for (int key = KEY_COUNT; key > 0; key--) {
        ranges.addFingerprint(createFingerprint(true, key, key));
        ranges.addFingerprint(
            createFingerprint(false, key, key % mismatchInterval == 0 ? -key : key));
      }
      ranges.forEachKeyInMismatchedRanges(group -> {
        assertThat(group).hasSize(2);
        if (!group.get(0).digest().equals(group.get(1).digest())) {
          mismatchedKeys.add(Ints.fromByteArray(group.get(0).key().getBytes()));
        }
      });
    }
    assertThat(mismatchedKeys)
        .isEqualTo(
            IntStream.rangeClosed(1, KEY_COUNT / mismatchInterval)
                .mapToObj(i -> i * mismatchInterval)
                .toList());
  }

  private static RowFingerprint createFingerprint(boolean inSource, int key, int value) {
    return new RowFingerprint(
        inSource,
        new RowId(Ints.toByteArray(key)),
        Hashing.murmur3_128().hashInt(value),
        false,
        0,
        new byte[0]);
  }
}
