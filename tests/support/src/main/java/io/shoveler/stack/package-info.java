/**
 * Runs real Postgres, Kafka and Connect servers on free loopback ports, for the demo, tests and
 * benchmarks.
 */
@NullMarked
package io.shoveler.stack;

import org.jspecify.annotations.NullMarked;
