package io.shoveler.ducklake.types;

import io.shoveler.core.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * The requested definition of a column.
 *
 * @param type a type that {@link LakeTypes#toStorageType} returned
 * @param backfillValue the value for rows that were written before the column was added
 * @param existingName the column's current name in the table, or null for a new column
 */
public record ColumnSpec(
    String name, ColumnType type, @Nullable Object backfillValue, @Nullable String existingName) {}
