package io.shoveler.engine.apply;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;

/** A non-retriable error, with the name of the table that it affects. */
final class TableApplyException extends ShovelerException {
  private final ShovelerException reason;

  TableApplyException(TableName table, ShovelerException reason) {
    super(
        "A change cannot be applied to table "
            + table
            + ": "
            + FailedRecordHandler.addHint(reason).getMessage(),
        reason);
    this.reason = reason;
  }

  ShovelerException getReason() {
    return reason;
  }
}
