package io.shoveler.connect.events;

import io.shoveler.core.RowId;
import io.shoveler.core.change.Operation;
import org.jspecify.annotations.Nullable;

/**
 * A parsed record. It has no position yet, because that may depend on the preceding records.
 *
 * @param source the {@code source} block of the envelope; empty for a flat record
 * @param rowId the id of the row that the record writes or deletes; null for a truncate or a
 *     keyless table
 */
record ParsedEvent(
    RowDecoder decoder,
    Operation operation,
    RecordView source,
    long commitTimeMicros,
    @Nullable RowId rowId,
    @Nullable Object @Nullable [] before,
    @Nullable Object @Nullable [] after,
    boolean keyUpdate,
    EventFormat.EventAnnotations annotations) {}
