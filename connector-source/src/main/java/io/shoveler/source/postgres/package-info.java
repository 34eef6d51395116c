/**
 * Converts the WAL stream into records with positions, and keeps the captured tables, the
 * publication and the slot consistent.
 */
@NullMarked
package io.shoveler.source.postgres;

import org.jspecify.annotations.NullMarked;
