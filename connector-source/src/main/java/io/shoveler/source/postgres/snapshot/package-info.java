/**
 * Takes table snapshots concurrently with the WAL stream. Rows are read in an MVCC snapshot and a
 * marker is written to the WAL. When the stream reaches the marker, the rows are emitted with all
 * changes up to that position applied.
 */
@NullMarked
package io.shoveler.source.postgres.snapshot;

import org.jspecify.annotations.NullMarked;
