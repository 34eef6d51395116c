package io.shoveler.streams.runtime;

import com.google.common.collect.Lists;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.apply.MirrorObserver;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetTransaction;
import io.shoveler.streams.DeltaCollector;
import io.shoveler.streams.DeltaCollectorFactory;
import io.shoveler.streams.StreamDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes one task's mirror changes to the stream tables, and maintains them in the background. */
public final class StreamTableObserver implements MirrorObserver {
  private final String target;
  private final StreamMaintenanceWorker worker;
  private final DeltaCollectorFactory collectorFactory;
  private final @Nullable LakeResultPublisher publisher;

  /**
   * Starts the background worker.
   *
   * @param declaredStreams all stream tables in the connector's configuration. Those that it
   *     declared previously and no longer does are dropped.
   */
  public StreamTableObserver(
      String connector,
      DatabaseSettings database,
      MirrorInputProvider inputProvider,
      List<StreamDefinition> declaredStreams) {
    target = inputProvider.getTargetId();
    publisher =
        inputProvider.lakeInputs() == null ? null : inputProvider.lakeInputs().getPublisher();
    worker = new StreamMaintenanceWorker(connector, database, inputProvider, declaredStreams);
    collectorFactory = new DeltaCollectorFactory(target, worker::requestRefresh);
  }

  @Override
  public TransactionObserver beginTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> tables) {
    DeltaCollector collector = collectorFactory.createCollector(database, beginBatch);
    return new TransactionObserver() {
      @Override
      public boolean observesTable(TableName table) {
        return collector.capturesTable(table);
      }

      @Override
      public void onRowsChanged(
          TableLayout layout, List<MirrorRow> removedRows, List<MirrorRow> addedRows) {
        collector.recordChanges(
            MirrorInputProvider.toInputTable(target, layout),
            Lists.transform(removedRows, MirrorRow::values),
            Lists.transform(addedRows, MirrorRow::values));
      }

      @Override
      public void onLayoutChanged(@Nullable TableLayout oldLayout, TableLayout newLayout) {
        collector.recordSchemaChange(
            MirrorInputProvider.toInputTable(target, newLayout), oldLayout == null);
      }

      @Override
      public void beforeCommit(TargetTransaction transaction, StatementBatch commitBatch) {
        List<TableName> refreshedStreams = collector.prepareCommit(commitBatch);
        if (publisher != null) {
          publisher.publishRefreshed(database, transaction, commitBatch, tables, refreshedStreams);
        }
      }
    };
  }

  @Override
  public List<TableName> getAdditionalTables(List<TableName> tables) {
    return collectorFactory.findPublishedDependents(tables::contains);
  }

  @Override
  public void close() {
    worker.close();
  }
}
