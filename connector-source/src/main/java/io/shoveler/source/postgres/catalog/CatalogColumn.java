package io.shoveler.source.postgres.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * The current catalog definition of a column, deserialized from the table query of {@link
 * PostgresCatalog}.
 *
 * @param number the {@code attnum}, which a rename does not change
 * @param version the {@code xmin} of the {@code pg_attribute} row, which changes with any statement
 *     that alters the column
 * @param missingValue the value of rows that predate the column ({@code attmissingval})
 * @param generated {@code s} for a stored generated column, {@code v} for a virtual one, otherwise
 *     empty
 * @param castTypeSql the type and collation as SQL
 */
public record CatalogColumn(
    @JsonProperty("number") int number,
    @JsonProperty("name") String name,
    @JsonProperty("typeOid") long typeOid,
    @JsonProperty("typeModifier") int typeModifier,
    @JsonProperty("dimensions") int dimensions,
    @JsonProperty("notNull") boolean notNull,
    @JsonProperty("version") long version,
    @JsonProperty("missing") @Nullable String missingValue,
    @JsonProperty("generated") String generated,
    @JsonProperty("expression") @Nullable String expression,
    @JsonProperty("castTo") String castTypeSql) {}
