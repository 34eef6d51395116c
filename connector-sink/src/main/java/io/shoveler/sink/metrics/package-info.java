/** Reads a sink connector's status from its target and exposes it as metrics. */
@NullMarked
package io.shoveler.sink.metrics;

import org.jspecify.annotations.NullMarked;
