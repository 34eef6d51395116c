package io.shoveler.streams;

import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.compiler.InputTable;
import io.shoveler.streams.compiler.QueryText;
import io.shoveler.streams.compiler.StreamInput;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Creates a {@link DeltaCollector} for each transaction of one writer, and caches the stream
 * catalog. Not thread-safe.
 */
public final class DeltaCollectorFactory {
  private final String target;
  private final Runnable onCatalogChange;
  private final Map<TableName, Boolean> referencedByTable = new HashMap<>();
  private StreamCatalog catalog = new StreamCatalog(List.of());
  private String cachedVersion = "";
  private String currentVersion = "";

  /**
   * Calls {@code onCatalogChange} whenever it loads a new catalog version that contains stream
   * tables, which may need maintenance.
   */
  public DeltaCollectorFactory(String target, Runnable onCatalogChange) {
    this.target = target;
    this.onCatalogChange = onCatalogChange;
  }

  /**
   * Adds one inexpensive statement to {@code beginBatch}, the transaction's first round trip. The
   * collector may be used only after that batch is sent.
   */
  public DeltaCollector createCollector(PostgresConnection database, StatementBatch beginBatch) {
    beginBatch.addQuery("SELECT shoveler.hold_streams()", row -> currentVersion = row.getString(1));
    return new DeltaCollector(database, target, () -> getCatalog(database));
  }

  /**
   * Returns the published stream tables that changes to tables matching {@code tableFilter} may
   * refresh, according to the previous transaction's catalog. The next transaction must lock them
   * before it can read the current catalog.
   */
  public List<TableName> findPublishedDependents(Predicate<TableName> tableFilter) {
    if (catalog.streams().stream().noneMatch(stream -> stream.definition().publish())) {
      return List.of();
    }
    Set<StreamTable> affectedStreams = new LinkedHashSet<>();
    for (StreamTable stream : catalog.streams()) {
      if (stream.isImmediate()
          && stream.getInputs().stream()
              .map(StreamInput::table)
              .anyMatch(table -> table.target().equals(target) && tableFilter.test(table.name()))) {
        affectedStreams.addAll(catalog.withImmediateDependents(stream));
      }
    }
    return StreamCatalog.filterPublished(affectedStreams, InputTable.stripFeedPrefix(target));
  }

  /**
   * Runs {@code work} in a new transaction and commits the deltas that it collects, for a writer
   * that has no transaction of its own. {@code work} may add statements to the final batch.
   */
  public void collectInTransaction(
      PostgresConnection database,
      ResultPublisher publisher,
      BiConsumer<DeltaCollector, StatementBatch> work) {
    StreamTransactions.runRefreshTransaction(
        database,
        publisher,
        findPublishedDependents(_ -> true),
        batch -> {
          DeltaCollector collector = createCollector(database, batch);
          batch.execute();
          work.accept(collector, batch);
          return Optional.of(collector.prepareCommit(batch));
        });
  }

  /**
   * Returns whether the query of any stream table of this target may reference {@code table}. Must
   * be called within a transaction.
   */
  public boolean isTableReferenced(PostgresConnection database, TableName table) {
    List<StreamTable> streams = getCatalog(database).streams();
    return referencedByTable.computeIfAbsent(
        table,
        name ->
            streams.stream()
                .filter(stream -> stream.target().equals(InputTable.stripFeedPrefix(target)))
                .anyMatch(stream -> new QueryText(stream.definition().query()).mayReference(name)));
  }

  private StreamCatalog getCatalog(PostgresConnection database) {
    if (!currentVersion.equals(cachedVersion)) {
      catalog = StreamCatalog.readCatalog(database);
      cachedVersion = currentVersion;
      referencedByTable.clear();
      if (!catalog.streams().isEmpty()) {
        onCatalogChange.run();
      }
    }
    return catalog;
  }
}
