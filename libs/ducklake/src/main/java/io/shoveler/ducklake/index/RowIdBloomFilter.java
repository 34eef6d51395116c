package io.shoveler.ducklake.index;

import io.shoveler.core.RowId;
import java.util.Arrays;

/**
 * A register-blocked Bloom filter. All bits of an id are in one 64-bit word, so a probe costs one
 * cache miss.
 */
final class RowIdBloomFilter {
  private static final int BITS_PER_ID = 12;

  private final long[] words;

  RowIdBloomFilter(int idCount) {
    this.words = new long[1 + (int) ((long) idCount * BITS_PER_ID / Long.SIZE)];
  }

  void add(RowId id) {
    words[computeWordIndex(id.hashCode())] |= computeBitMask(id.hashCode());
  }

  /** Returns the indexes of the keys in {@code [fromIndex, toIndex)} that may be present. */
  int[] findCandidates(LookupKeys lookupKeys, int fromIndex, int toIndex) {
    // This loop is branch-free, so that its cache misses overlap.
    long[] missingBits = new long[toIndex - fromIndex];
    for (int i = fromIndex; i < toIndex; i++) {
      missingBits[i - fromIndex] =
          lookupKeys.bitMasks[i] & ~words[computeWordIndex(lookupKeys.hashes[i])];
    }
    int[] candidateIndexes = new int[missingBits.length];
    int candidateCount = 0;
    for (int i = 0; i < missingBits.length; i++) {
      if (missingBits[i] == 0) {
        candidateIndexes[candidateCount++] = fromIndex + i;
      }
    }
    return Arrays.copyOf(candidateIndexes, candidateCount);
  }

  long getSizeBytes() {
    return (long) words.length * Long.BYTES;
  }

  static long computeBitMask(int hash) {
    long mixedHash = hash * 0x9E3779B97F4A7C15L;
    mixedHash = (mixedHash ^ mixedHash >>> 32) * 0xBF58476D1CE4E5B9L;
    // A long shift uses only the low six bits of the shift distance.
    return 1L << (int) (mixedHash >>> 58)
        | 1L << (int) (mixedHash >>> 52)
        | 1L << (int) (mixedHash >>> 46)
        | 1L << (int) (mixedHash >>> 40);
  }

  private int computeWordIndex(int hash) {
    return (int) (Integer.toUnsignedLong(hash) * words.length >>> 32);
  }
}
