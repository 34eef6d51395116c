package io.shoveler.source.postgres.snapshot;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Set;

/**
 * The transactions that are visible in an MVCC snapshot. Transaction ids are truncated to their low
 * 32 bits, as in the WAL.
 */
record MvccSnapshot(int xmax, Set<Integer> activeXids) {

  /** Parses the text representation of a {@code pg_snapshot}. */
  static MvccSnapshot parse(String snapshotText) {
    List<String> parts = Splitter.on(':').splitToList(snapshotText);
    return new MvccSnapshot(
        (int) Long.parseLong(parts.get(1)),
        Splitter.on(',')
            .omitEmptyStrings()
            .splitToStream(parts.get(2))
            .map(xid -> (int) Long.parseLong(xid))
            .collect(toSet()));
  }

  boolean isVisible(int xid) {
    return xid - xmax < 0 && !activeXids.contains(xid);
  }
}
