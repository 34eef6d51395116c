/**
 * The state of the Postgres source that persists across restarts. All of it is stored in Connect's
 * source offset.
 */
@NullMarked
package io.shoveler.source.postgres.offsets;

import org.jspecify.annotations.NullMarked;
