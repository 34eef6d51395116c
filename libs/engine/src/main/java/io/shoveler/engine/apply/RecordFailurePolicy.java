package io.shoveler.engine.apply;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;

/**
 * Decides how to handle a record that cannot be applied. All preceding records have been committed.
 */
public interface RecordFailurePolicy {
  RecordFailurePolicy FAIL_TASK =
      (_, error) -> {
        throw error;
      };

  /**
   * Returns once the record is stored elsewhere, such as in a dead-letter topic, and may be
   * skipped. Throws otherwise.
   */
  void rejectRecord(DecodedRecord decodedRecord, ShovelerException error);

  /**
   * Returns whether a record that cannot be skipped parks its partition instead of failing the
   * task.
   */
  default boolean shouldPark(SourceTableId sourceTableId, TableName table) {
    return false;
  }
}
