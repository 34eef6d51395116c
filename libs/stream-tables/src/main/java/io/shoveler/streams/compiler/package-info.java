/**
 * Compiles a query into the state tables and refresh functions of one build schema. It knows
 * nothing of a stream table's lifecycle.
 */
@NullMarked
package io.shoveler.streams.compiler;

import org.jspecify.annotations.NullMarked;
