/** Converts a DuckLake's change feed into Debezium change events. */
@NullMarked
package io.shoveler.source.ducklake;

import org.jspecify.annotations.NullMarked;
