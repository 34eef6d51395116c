package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.engine.schema.HistorySchema;
import io.shoveler.engine.schema.MirrorSchema;
import org.jspecify.annotations.Nullable;

/**
 * The schemas of a mirror and its history table. Stored as JSON.
 *
 * @param historySchema null if the table has no history table
 */
public record TableDefinition(
    @JsonProperty("mirror") MirrorSchema mirrorSchema,
    @JsonProperty("history") @Nullable HistorySchema historySchema) {}
