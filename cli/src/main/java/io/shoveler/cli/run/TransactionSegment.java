package io.shoveler.cli.run;

import io.shoveler.engine.apply.DecodedRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source transaction, or a part of one.
 *
 * @param sourceOffset the source offset if the transaction ends in this segment, otherwise null
 * @param totalRecordCount the number of records that the source has sent up to the end of this
 *     segment, over all runs
 */
record TransactionSegment(
    List<DecodedRecord> decodedRecords,
    long sizeBytes,
    @Nullable Map<String, ?> sourceOffset,
    long totalRecordCount) {
  boolean endsTransaction() {
    return sourceOffset != null;
  }

  static List<DecodedRecord> flattenRecords(List<TransactionSegment> segments) {
    List<DecodedRecord> allRecords = new ArrayList<>();
    segments.forEach(segment -> allRecords.addAll(segment.decodedRecords()));
    return allRecords;
  }
}
