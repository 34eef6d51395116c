package io.shoveler.source.postgres.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MvccSnapshotTest {
  /** A snapshot is {@code xmin:xmax:xip_list} with 64-bit ids; the WAL has 32-bit ids. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          before xmin                       | 10:20:10,14,15                              | 9          | true
          active at xmin                    | 10:20:10,14,15                              | 10         | false
          committed between xmin and xmax   | 10:20:10,14,15                              | 13         | true
          active between xmin and xmax      | 10:20:10,14,15                              | 15         | false
          last before xmax                  | 10:20:10,14,15                              | 19         | true
          equal to xmax                     | 10:20:10,14,15                              | 20         | false
          after xmax                        | 10:20:10,14,15                              | 21         | false
          no active transaction             | 20:20:                                      | 19         | true
          before xmax across the sign bit   | 2147483650:2147483650:                      | 2147483647 | true
          after xmax across the sign bit    | 2147483647:2147483647:                      | 2147483648 | false
          active above the sign bit         | 2147483648:2147483650:2147483648            | 2147483648 | false
          committed before wraparound       | 4294967290:4294967302:4294967290,4294967300 | 4294967295 | true
          active before wraparound          | 4294967290:4294967302:4294967290,4294967300 | 4294967290 | false
          committed after wraparound        | 4294967290:4294967302:4294967290,4294967300 | 3          | true
          active after wraparound           | 4294967290:4294967302:4294967290,4294967300 | 4          | false
          equal to xmax after wraparound    | 4294967290:4294967302:4294967290,4294967300 | 6          | false
          wraparound after the snapshot     | 4294967295:4294967295:                      | 3          | false
          committed in xid epoch 5          | 21474836580:21474836590:21474836580         | 101        | true
          active in xid epoch 5             | 21474836580:21474836590:21474836580         | 100        | false
          two billion transactions earlier  | 4294967396:4294967396:                      | 2294967396 | true
          """)
  void determinesVisibility(String description, String snapshotText, long xid, boolean expected) {
    assertThat(MvccSnapshot.parse(snapshotText).isVisible((int) xid))
        .as(description)
        .isEqualTo(expected);
  }
}
