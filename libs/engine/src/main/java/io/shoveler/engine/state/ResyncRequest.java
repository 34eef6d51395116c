package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import org.jspecify.annotations.Nullable;

/**
 * An operator's re-snapshot request. Changes before it may have been lost. Stored as JSON.
 *
 * @param position from this position onward, change events carry the snapshot information
 *     themselves
 * @param requestPosition the snapshot starts after this position; null if an earlier release made
 *     the request
 */
public record ResyncRequest(
    @JsonProperty("position") Position position,
    @JsonProperty("time") long timestampMicros,
    @JsonProperty("asked") @Nullable Position requestPosition) {}
