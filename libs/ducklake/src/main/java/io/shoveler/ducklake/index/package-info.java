/**
 * Indexes that locate a row in a Parquet file by its row id. Data files are immutable, so an index
 * never becomes stale.
 */
@NullMarked
package io.shoveler.ducklake.index;

import org.jspecify.annotations.NullMarked;
