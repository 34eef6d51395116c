/** Runs a pipeline in one process, without Kafka. */
@NullMarked
package io.shoveler.cli.run;

import org.jspecify.annotations.NullMarked;
