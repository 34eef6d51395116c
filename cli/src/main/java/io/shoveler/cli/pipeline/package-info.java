/** Connects a source and a sink in one process, with the same semantics as Connect and Kafka. */
@NullMarked
package io.shoveler.cli.pipeline;

import org.jspecify.annotations.NullMarked;
