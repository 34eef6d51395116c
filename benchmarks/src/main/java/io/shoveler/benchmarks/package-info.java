/** Benchmarks that measure Shoveler and a tuned baseline in the same run. */
@NullMarked
package io.shoveler.benchmarks;

import org.jspecify.annotations.NullMarked;
