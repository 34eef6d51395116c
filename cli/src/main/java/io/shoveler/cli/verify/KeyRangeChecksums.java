package io.shoveler.cli.verify;

import io.shoveler.core.RowId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Spills the source's and the target's fingerprints to disk, and compares their checksums by key
 * range. Only mismatched ranges are loaded into memory, a few at a time.
 */
final class KeyRangeChecksums implements AutoCloseable {
  private static final int MAX_RANGE_BOUNDS = 16_384;

  private final int maxRowsInMemory;
  private final FingerprintFile allFingerprints = new FingerprintFile();

  /**
   * The mismatched ranges, distributed to files in one pass. In a large table with frequent writes,
   * most ranges mismatch.
   */
  private final List<FingerprintFile> buckets = new ArrayList<>();

  /** A reservoir sample of the keys, so that the ranges have similar row counts. */
  private final List<RowId> rangeBounds = new ArrayList<>();

  private final SplittableRandom random = new SplittableRandom(0);

  KeyRangeChecksums(int maxRowsInMemory) {
    this.maxRowsInMemory = maxRowsInMemory;
  }

  void addFingerprint(RowFingerprint fingerprint) {
    allFingerprints.add(fingerprint);
    long sampleIndex = random.nextLong(allFingerprints.size());
    if (rangeBounds.size() < MAX_RANGE_BOUNDS) {
      rangeBounds.add(fingerprint.key());
    } else if (sampleIndex < MAX_RANGE_BOUNDS) {
      rangeBounds.set((int) sampleIndex, fingerprint.key());
    }
  }

  /**
   * Passes the fingerprints of each key in the mismatched ranges to {@code consumer}, in key order.
   */
  void forEachKeyInMismatchedRanges(Consumer<List<RowFingerprint>> consumer) {
    Collections.sort(rangeBounds);
    @Nullable FingerprintFile[] bucketByRange = assignBuckets();
    if (buckets.isEmpty()) {
      return;
    }
    allFingerprints.forEach(fingerprint -> {
      FingerprintFile bucket = bucketByRange[findRangeIndex(fingerprint)];
      if (bucket != null) {
        bucket.add(fingerprint);
      }
    });
    for (FingerprintFile bucket : buckets) {
      Map<RowId, List<RowFingerprint>> fingerprintsByKey = new TreeMap<>();
      bucket.forEach(fingerprint ->
          fingerprintsByKey
              .computeIfAbsent(fingerprint.key(), _ -> new ArrayList<>(2))
              .add(fingerprint));
      fingerprintsByKey.values().forEach(consumer);
    }
  }

  @Override
  public void close() {
    try (allFingerprints) {
      buckets.forEach(FingerprintFile::close);
    }
  }

  /** Returns the bucket of each range, or null for a range whose checksums match. */
  private @Nullable FingerprintFile[] assignBuckets() {
    long[] checksumDifferences = new long[rangeBounds.size() + 1];
    long[] rowCounts = new long[checksumDifferences.length];
    allFingerprints.forEach(fingerprint -> {
      int rangeIndex = findRangeIndex(fingerprint);
      checksumDifferences[rangeIndex] +=
          fingerprint.inSource()
              ? fingerprint.digest().asLong() | 1
              : -(fingerprint.digest().asLong() | 1);
      rowCounts[rangeIndex]++;
    });
    @Nullable FingerprintFile[] bucketByRange = new FingerprintFile[checksumDifferences.length];
    long remainingCapacity = 0;
    for (int rangeIndex = 0; rangeIndex < checksumDifferences.length; rangeIndex++) {
      if (checksumDifferences[rangeIndex] != 0) {
        if (remainingCapacity <= 0) {
          buckets.add(new FingerprintFile());
          remainingCapacity = maxRowsInMemory;
        }
        bucketByRange[rangeIndex] = buckets.getLast();
        remainingCapacity -= rowCounts[rangeIndex];
      }
    }
    return bucketByRange;
  }

  private int findRangeIndex(RowFingerprint fingerprint) {
    int searchIndex = Collections.binarySearch(rangeBounds, fingerprint.key());
    return searchIndex < 0 ? -searchIndex - 1 : searchIndex;
  }
}
