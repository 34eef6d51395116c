package io.shoveler.engine.state;

import org.jspecify.annotations.Nullable;

/**
 * The offset up to which a partition has been applied.
 *
 * @param nextOffset null if no record has been applied
 * @param readerState the state that the partition's reader needs to resume at {@code nextOffset}
 */
public record StoredOffset(@Nullable Long nextOffset, @Nullable String readerState) {}
