package io.shoveler.engine.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnType;
import io.shoveler.engine.target.TargetColumn;

/** A target column and the source column that populates it. Stored as JSON. */
public record MirrorColumn(
    @JsonProperty("sourceId") int sourceId,
    @JsonProperty("sourceName") String sourceName,
    @JsonProperty("sourceType") ColumnType sourceType,
    @JsonProperty("stored") TargetColumn targetColumn) {}
