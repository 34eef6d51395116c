/** The interfaces through which the merge reads and writes a target's rows. */
@NullMarked
package io.shoveler.engine.target;

import org.jspecify.annotations.NullMarked;
