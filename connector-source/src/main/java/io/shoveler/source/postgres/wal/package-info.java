/**
 * Reads the WAL through the pgoutput protocol. Debezium's decoder is not used because it does not
 * expose the commit LSN or the text representation of values, which positions and exact values
 * depend on.
 */
@NullMarked
package io.shoveler.source.postgres.wal;

import org.jspecify.annotations.NullMarked;
