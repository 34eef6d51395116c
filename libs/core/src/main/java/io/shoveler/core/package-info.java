/** The model shared by all modules: change events, positions, row ids, column types and values. */
@NullMarked
package io.shoveler.core;

import org.jspecify.annotations.NullMarked;
