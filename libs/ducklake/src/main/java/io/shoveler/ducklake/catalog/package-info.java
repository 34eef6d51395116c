/** Reads the DuckLake catalog in Postgres, and commits snapshots to it. */
@NullMarked
package io.shoveler.ducklake.catalog;

import org.jspecify.annotations.NullMarked;
