package io.shoveler.source.postgres;

import com.google.common.base.Ticker;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.offsets.ProducedOffsetTracker;
import io.shoveler.source.records.SnapshotAckTracker;
import java.time.InstantSource;

/**
 * The objects that successive {@link PostgresChangeReader}s of one task share.
 *
 * @param clock the source of event timestamps
 * @param ticker the source of deadlines and durations
 */
public record PostgresReaderContext(
    SourceConfig config,
    SnapshotAckTracker ackTracker,
    ProducedOffsetTracker producedOffsets,
    InstantSource clock,
    Ticker ticker) {}
