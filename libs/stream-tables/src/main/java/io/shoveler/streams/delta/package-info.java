/**
 * Relational operators. Each generates the SQL that computes its output delta from its input
 * deltas.
 */
@NullMarked
package io.shoveler.streams.delta;

import org.jspecify.annotations.NullMarked;
