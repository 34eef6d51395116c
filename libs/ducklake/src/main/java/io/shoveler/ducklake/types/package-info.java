/** DuckLake columns, types and partition transforms, and DuckDB's text format for values. */
@NullMarked
package io.shoveler.ducklake.types;

import org.jspecify.annotations.NullMarked;
