/** Reads and writes a DuckLake with a Postgres catalog, without DuckDB's ducklake extension. */
@NullMarked
package io.shoveler.ducklake;

import org.jspecify.annotations.NullMarked;
