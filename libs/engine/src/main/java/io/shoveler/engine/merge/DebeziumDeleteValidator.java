package io.shoveler.engine.merge;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.change.DebeziumDefaultValues;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.target.MirrorRow;
import org.jspecify.annotations.Nullable;

/**
 * Validates stock Debezium's deletes by their old values, because their key does not always
 * identify the deleted row.
 */
final class DebeziumDeleteValidator {
  private DebeziumDeleteValidator() {}

  /** Returns whether the delete must be compared with the row at {@code storedPosition}. */
  static boolean needsValidation(
      MergeContext context, RowMutation mutation, @Nullable Position storedPosition) {
    if (!mutation.recordFormat().substitutesDefaultValues()
        || !mutation.isDelete()
        || (storedPosition != null && !mutation.supersedes(storedPosition))) {
      return false;
    }
    return hasPlaceholderKey(context, mutation)
        || (mutation.keyUpdateId() != null
            && storedPosition != null
            && storedPosition.isInSameTransaction(mutation.row().position()));
  }

  /**
   * Returns whether the delete's old values differ from {@code storedRow}. With a deferrable key,
   * two rows may share a key within a transaction, and the delete then refers to the row that has
   * already been replaced.
   */
  static boolean refersToAnotherRow(
      MergeContext context, RowMutation mutation, MirrorRow storedRow) {
    for (int i = 0; i < context.mirrorSchema().columns().size(); i++) {
      Object value = mutation.row().values()[i];
      if (!(value instanceof UnavailableValue)
          && !mayBePlaceholder(context, i, value)
          && !ColumnValues.areIdentical(value, storedRow.values()[i])) {
        if (hasPlaceholderKey(context, mutation)) {
          throw new BadDataException(
              context.layout().columns().get(i).name(),
              "the deleted row has a different value in this column, and its key is Debezium's placeholder: the replica identity is an index without the primary key",
              "Name that index's columns in the source's message.key.columns or in table.<name>.id-columns, or use Shoveler's source");
        }
        return true;
      }
    }
    return false;
  }

  private static boolean hasPlaceholderKey(MergeContext context, RowMutation mutation) {
    return context.layout().keyIndexes().stream()
        .allMatch(columnIndex ->
            mayBePlaceholder(context, columnIndex, mutation.row().values()[columnIndex]));
  }

  private static boolean mayBePlaceholder(
      MergeContext context, int columnIndex, @Nullable Object value) {
    return DebeziumDefaultValues.mayBeSubstituted(
        context.layout().columns().get(columnIndex).type(), null, value);
  }
}
