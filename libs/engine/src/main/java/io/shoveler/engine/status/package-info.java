/** Reads status reports from a target's database. */
@NullMarked
package io.shoveler.engine.status;

import org.jspecify.annotations.NullMarked;
