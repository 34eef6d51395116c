package io.shoveler.source.postgres;

import io.shoveler.source.postgres.wal.WalMessage;
import org.postgresql.replication.LogSequenceNumber;

/**
 * Thrown when the WAL has diverged from the stored offset, although the system identifier and
 * timeline are unchanged.
 */
public final class WalDivergedException extends RuntimeException {
  WalDivergedException(StreamState.AwaitingReplay expected, WalMessage.BeginMessage actual) {
    super(
        "The WAL no longer contains the last delivered transaction: expected commit LSN %s with timestamp %d, but received commit LSN %s with timestamp %d"
            .formatted(
                LogSequenceNumber.valueOf(expected.commitLsn()).asString(),
                expected.commitTimeMicros(),
                LogSequenceNumber.valueOf(actual.commitLsn()).asString(),
                actual.commitTimeMicros()));
  }
}
