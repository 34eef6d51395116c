/**
 * The test oracle for lakes: DuckDB with its own {@code ducklake} extension. Tests run it in a
 * child JVM, so that its version is independent of the DuckDB that Shoveler embeds.
 */
@NullMarked
package io.shoveler.stack.oracle;

import org.jspecify.annotations.NullMarked;
