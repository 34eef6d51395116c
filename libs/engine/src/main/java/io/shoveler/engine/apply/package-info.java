/**
 * Applies batches of changes to a target exactly once, with their offsets in the same transaction.
 */
@NullMarked
package io.shoveler.engine.apply;

import org.jspecify.annotations.NullMarked;
