/** Connects stream tables to the mirrored tables of a target, and to a lake's change feed. */
@NullMarked
package io.shoveler.streams.runtime;

import org.jspecify.annotations.NullMarked;
