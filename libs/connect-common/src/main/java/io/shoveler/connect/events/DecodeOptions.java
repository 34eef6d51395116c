package io.shoveler.connect.events;

import io.shoveler.core.change.SourceTableId;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * Options for decoding records that are not fully self-describing.
 *
 * @param toastPlaceholder the text that Debezium sends for an unchanged TOAST value
 * @param nullsPreserved whether the converters are known not to replace NULL with the column
 *     default
 * @param tableOptions returns the options for a source table and its topic
 */
public record DecodeOptions(
    String toastPlaceholder,
    boolean nullsPreserved,
    BiFunction<SourceTableId, String, TableDecodeOptions> tableOptions) {

  /**
   * The decoding options of one table.
   *
   * @param idColumns the columns that override the record key, if not empty
   * @param hasTypeOverride tests whether the user has overridden the type of a column, which
   *     accepts a lossy encoding
   * @param isExcluded tests whether a column is excluded, so that its values need not be decodable
   */
  public record TableDecodeOptions(
      List<String> idColumns,
      Predicate<String> hasTypeOverride,
      Predicate<String> isExcluded,
      boolean hasAnyTypeOverride) {
    public static final TableDecodeOptions DEFAULTS =
        new TableDecodeOptions(List.of(), _ -> false, _ -> false, false);
  }
}
