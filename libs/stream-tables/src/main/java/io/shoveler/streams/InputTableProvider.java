package io.shoveler.streams;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.compiler.InputTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Provides the tables that the stream tables of one target can read. */
public interface InputTableProvider {
  /** Returns the id of the target. Only that target's workers load its stream tables. */
  String getTargetId();

  /**
   * Returns the tables, in any schema, whose name is in {@code names}. If two have the same
   * qualified name, the first takes precedence.
   */
  List<InputTable> findTables(PostgresConnection database, Set<String> names);

  /**
   * Passes the rows of a non-local table to {@code rowConsumer}, as of the open transaction's MVCC
   * snapshot. Takes no lock that would block a writer.
   */
  void scanTable(
      PostgresConnection database, InputTable table, Consumer<@Nullable Object[]> rowConsumer);

  /**
   * Captures the committed changes of tables that no sink writes. Must be called outside a
   * transaction.
   */
  default void captureExternalChanges(PostgresConnection database) {}

  /** Returns the publisher if the target is a lake, and otherwise empty. */
  default Optional<ResultPublisher> getPublisher() {
    return Optional.empty();
  }
}
