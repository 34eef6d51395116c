/** Reads and writes Parquet files through an embedded DuckDB, without the ducklake extension. */
@NullMarked
package io.shoveler.ducklake.parquet;

import org.jspecify.annotations.NullMarked;
