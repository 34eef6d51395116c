package io.shoveler.cli.verify;

import io.shoveler.core.change.ChangeEvent;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * An MVCC snapshot of a source table. Each row has a version identifier, which is valid until the
 * row changes.
 */
public interface SourceRowSnapshot {
  void scanRows(BiConsumer<String, ChangeEvent> consumer);

  /**
   * Passes the rows whose {@code versions} from the snapshot are still current to {@code consumer}.
   */
  void readUnchangedRows(Set<String> versions, BiConsumer<String, ChangeEvent> consumer);
}
