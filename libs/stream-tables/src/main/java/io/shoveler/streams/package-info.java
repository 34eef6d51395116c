/**
 * Stream tables: incrementally maintained materialized views in Postgres. The entry points are
 * {@code StreamTableManager} and {@code DeltaCollector}.
 */
@NullMarked
package io.shoveler.streams;

import org.jspecify.annotations.NullMarked;
