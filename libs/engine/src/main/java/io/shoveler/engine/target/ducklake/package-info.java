/** The DuckLake target. */
@NullMarked
package io.shoveler.engine.target.ducklake;

import org.jspecify.annotations.NullMarked;
