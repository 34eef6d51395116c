package io.shoveler.ducklake.index;

import io.shoveler.core.RowId;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The sorted row ids of one lookup, with precomputed hashes for probing the Bloom filters of many
 * files.
 */
public final class LookupKeys {
  final int[] hashes;
  final long[] bitMasks;
  private final List<RowId> ids;

  public LookupKeys(List<RowId> unsortedIds) {
    this.ids = RowIdSorter.sortByRowId(unsortedIds, RowId::getBytes);
    this.hashes = ids.stream().mapToInt(RowId::hashCode).toArray();
    this.bitMasks = IntStream.of(hashes).mapToLong(RowIdBloomFilter::computeBitMask).toArray();
  }

  public RowId getRowId(int index) {
    return ids.get(index);
  }

  /**
   * Returns the number of ids that match {@code predicate}, which must match only a leading run of
   * the sorted ids.
   */
  public int countWhile(Predicate<byte[]> predicate) {
    int low = 0;
    for (int high = ids.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (predicate.test(ids.get(middle).getBytes())) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
