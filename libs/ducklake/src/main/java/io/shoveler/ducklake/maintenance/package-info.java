/**
 * Flush, compaction, snapshot expiration and file cleanup, which run concurrently with ingestion.
 */
@NullMarked
package io.shoveler.ducklake.maintenance;

import org.jspecify.annotations.NullMarked;
