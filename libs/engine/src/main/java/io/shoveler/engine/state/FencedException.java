package io.shoveler.engine.state;

import io.shoveler.core.ShovelerException;
import java.util.Collection;

/**
 * Thrown when another task or an operator has changed the stored offsets. The task must acquire its
 * partitions again.
 */
public final class FencedException extends ShovelerException {
  FencedException(Collection<KafkaPartition> partitions) {
    super(
        "The stored offsets of "
            + partitions
            + " are owned by another task or were changed externally.");
  }
}
