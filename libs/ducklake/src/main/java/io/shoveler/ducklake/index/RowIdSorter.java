package io.shoveler.ducklake.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Sorts row ids by abbreviated key: the eight bytes that follow their common prefix. The
 * abbreviated key is stored inline, whereas reading the full id costs a cache miss.
 */
public final class RowIdSorter {
  private record AbbreviatedSortEntry<T>(long abbreviatedKey, byte[] id, T item) {}

  private RowIdSorter() {}

  /** Returns {@code items} sorted by row id. The sort is stable. */
  public static <T> List<T> sortByRowId(List<T> items, Function<T, byte[]> idExtractor) {
    List<byte[]> ids = items.stream().map(idExtractor).toList();
    int commonPrefixLength = computeCommonPrefixLength(ids);
    List<AbbreviatedSortEntry<T>> entries = new ArrayList<>(ids.size());
    for (int i = 0; i < ids.size(); i++) {
      entries.add(
          new AbbreviatedSortEntry<>(
              computeAbbreviatedKey(ids.get(i), commonPrefixLength), ids.get(i), items.get(i)));
    }
    entries.sort((left, right) ->
        left.abbreviatedKey != right.abbreviatedKey
            ? Long.compareUnsigned(left.abbreviatedKey, right.abbreviatedKey)
            : Arrays.compareUnsigned(left.id, right.id));
    return entries.stream().map(AbbreviatedSortEntry::item).toList();
  }

  static int computeCommonPrefixLength(List<byte[]> ids) {
    int commonPrefixLength = ids.isEmpty() ? 0 : ids.getFirst().length;
    for (byte[] id : ids) {
      int mismatchIndex = Arrays.mismatch(id, ids.getFirst());
      commonPrefixLength =
          mismatchIndex < 0 ? commonPrefixLength : Math.min(commonPrefixLength, mismatchIndex);
    }
    return commonPrefixLength;
  }

  static long computeAbbreviatedKey(byte[] id, int commonPrefixLength) {
    long abbreviatedKey = 0;
    for (int index = commonPrefixLength; index < commonPrefixLength + Long.BYTES; index++) {
      abbreviatedKey = abbreviatedKey << Byte.SIZE | (index < id.length ? id[index] & 0xFF : 0);
    }
    return abbreviatedKey;
  }
}
