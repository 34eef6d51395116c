package io.shoveler.engine.target;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import org.jspecify.annotations.Nullable;

/**
 * A column as its target stores it.
 *
 * @param id is stable across renames and type changes, and is never reused within its table
 * @param type a result of {@link Target#toStoredType}
 * @param required whether the source column is NOT NULL. Targets do not enforce it, because rows
 *     that predate the constraint may still be in transit.
 * @param backfill the column's value in rows that predate it, in Postgres text format; null for
 *     NULL
 */
public record TargetColumn(
    @JsonProperty("id") int id,
    @JsonProperty("name") String name,
    @JsonProperty("type") ColumnType type,
    @JsonProperty("required") boolean required,
    @JsonProperty("backfill") @Nullable String backfill) {

  public @Nullable Object parseBackfill() {
    return backfill == null ? null : ColumnValues.parseValue(type, backfill);
  }

  public TargetColumn withName(String newName) {
    return new TargetColumn(id, newName, type, required, backfill);
  }
}
