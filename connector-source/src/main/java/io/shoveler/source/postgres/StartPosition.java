package io.shoveler.source.postgres;

import io.shoveler.source.postgres.offsets.SourceOffset;
import org.jspecify.annotations.Nullable;

/**
 * The position at which streaming resumes, and whether changes before it may be missing.
 *
 * @param offset has a non-zero commit LSN if that transaction must be read again first, to verify
 *     that the WAL has not diverged
 * @param gapReason the reason why changes may be missing, or null if there is no gap
 */
record StartPosition(SourceOffset offset, @Nullable String gapReason) {
  long getStartLsn() {
    return offset.commitLsn() != 0 ? offset.commitLsn() : offset.endLsn();
  }
}
