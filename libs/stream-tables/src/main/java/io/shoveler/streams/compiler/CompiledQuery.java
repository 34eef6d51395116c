package io.shoveler.streams.compiler;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The metadata that results from compiling a stream table's query. Stored as JSON in {@code
 * shoveler.streams}.
 *
 * @param fullRefreshReason why the query needs a full refresh, or null if it is maintained
 *     incrementally
 * @param nondeterministic whether the result can change while the inputs do not
 * @param selectsAllColumns whether the query has a {@code *}, so that its columns depend on those
 *     of its inputs
 * @param dependencyDepth the length of the longest chain of upstream stream tables
 * @param columns the definitions of the result columns
 */
public record CompiledQuery(
    @JsonProperty("inputs") List<StreamInput> inputs,
    @JsonProperty("fullReason") @Nullable String fullRefreshReason,
    @JsonProperty("drifts") boolean nondeterministic,
    @JsonProperty("takesNewColumns") boolean selectsAllColumns,
    @JsonProperty("depth") int dependencyDepth,
    @JsonProperty("columns") List<ResultTable.ResultColumn> columns) {}
