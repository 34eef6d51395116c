package io.shoveler.ducklake.index;

import com.google.common.primitives.Bytes;
import java.util.Arrays;
import java.util.List;

/** The first row id of each block of an index, packed into arrays for binary search. */
final class BlockFirstIds {
  private final int commonPrefixLength;
  private final long[] abbreviatedKeys;
  private final byte[] packedIds;
  private final int[] idOffsets;

  /** Packs {@code ids}, which must be sorted. */
  BlockFirstIds(List<byte[]> ids) {
    this.commonPrefixLength = RowIdSorter.computeCommonPrefixLength(ids);
    this.abbreviatedKeys =
        ids.stream()
            .mapToLong(id -> RowIdSorter.computeAbbreviatedKey(id, commonPrefixLength))
            .toArray();
    this.packedIds = Bytes.concat(ids.toArray(byte[][]::new));
    this.idOffsets = new int[ids.size() + 1];
    for (int i = 0; i < ids.size(); i++) {
      idOffsets[i + 1] = idOffsets[i] + ids.get(i).length;
    }
  }

  int getBlockCount() {
    return abbreviatedKeys.length;
  }

  long getHeapBytes() {
    return packedIds.length + (long) abbreviatedKeys.length * (Long.BYTES + Integer.BYTES);
  }

  /**
   * Returns the index of the last block whose first id is below {@code id}, or 0 if there is none.
   */
  int findBlockBefore(byte[] id) {
    int prefixComparison =
        Arrays.compareUnsigned(
            id, 0, Math.min(commonPrefixLength, id.length), packedIds, 0, commonPrefixLength);
    if (prefixComparison != 0) {
      return prefixComparison < 0 ? 0 : abbreviatedKeys.length - 1;
    }
    long abbreviatedKey = RowIdSorter.computeAbbreviatedKey(id, commonPrefixLength);
    int low = 0;
    for (int high = abbreviatedKeys.length - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      int comparison =
          abbreviatedKeys[middle] != abbreviatedKey
              ? Long.compareUnsigned(abbreviatedKeys[middle], abbreviatedKey)
              : Arrays.compareUnsigned(
                  packedIds, idOffsets[middle], idOffsets[middle + 1], id, 0, id.length);
      if (comparison < 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
