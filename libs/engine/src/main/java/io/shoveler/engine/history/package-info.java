/** Maintains history tables, which store every version of a mirror's rows. */
@NullMarked
package io.shoveler.engine.history;

import org.jspecify.annotations.NullMarked;
