/** Builds Debezium change events from rows in Postgres's text representation. */
@NullMarked
package io.shoveler.source.records;

import org.jspecify.annotations.NullMarked;
