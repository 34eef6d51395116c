package io.shoveler.core.change;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A source column as described by its records.
 *
 * @param id an id that is stable across renames, or 0 if the record format has none and the column
 *     is matched by name
 * @param backfill the value, as Postgres text, of rows that existed before the column was added;
 *     null for NULL
 * @param backfillUncertain whether {@code backfill} may be a placeholder for a computed default
 */
public record SourceColumn(
    @JsonProperty("id") int id,
    @JsonProperty("name") String name,
    @JsonProperty("type") ColumnType type,
    @JsonProperty("required") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean required,
    @JsonProperty("backfill") @Nullable String backfill,
    @JsonProperty("doubtful") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean backfillUncertain) {

  /** Returns a column for which only the name and the type are known. */
  public static SourceColumn of(String name, ColumnType type) {
    return new SourceColumn(0, name, type, false, null, false);
  }
}
