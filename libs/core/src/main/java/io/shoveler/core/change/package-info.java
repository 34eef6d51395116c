/** The target-independent model of change events and source tables. */
@NullMarked
package io.shoveler.core.change;

import org.jspecify.annotations.NullMarked;
