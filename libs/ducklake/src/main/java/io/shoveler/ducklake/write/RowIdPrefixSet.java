package io.shoveler.ducklake.write;

import static java.util.stream.Collectors.toSet;

import io.shoveler.core.RowId;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** A set of row id prefixes. */
final class RowIdPrefixSet {
  private final Set<RowId> prefixes;
  private final int[] prefixLengths;

  RowIdPrefixSet(List<byte[]> prefixes) {
    this.prefixes = prefixes.stream().map(RowId::new).collect(toSet());
    this.prefixLengths = prefixes.stream().mapToInt(prefix -> prefix.length).distinct().toArray();
  }

  boolean matchesAnyPrefix(RowId id) {
    for (int length : prefixLengths) {
      if (length <= id.getBytes().length
          && prefixes.contains(new RowId(Arrays.copyOf(id.getBytes(), length)))) {
        return true;
      }
    }
    return false;
  }
}
