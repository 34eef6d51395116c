/**
 * Reads and manages the captured tables, the publication and the replication slot through the
 * source's system catalogs.
 */
@NullMarked
package io.shoveler.source.postgres.catalog;

import org.jspecify.annotations.NullMarked;
