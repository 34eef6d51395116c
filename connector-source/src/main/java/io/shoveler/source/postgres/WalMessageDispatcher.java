package io.shoveler.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shoveler.core.Temporals;
import io.shoveler.core.change.Operation;
import io.shoveler.source.postgres.snapshot.IncrementalSnapshotter;
import io.shoveler.source.postgres.snapshot.StreamedChange;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.postgres.wal.WalMessage;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.ControlRecordFactory;
import io.shoveler.source.records.EventMetadata;
import java.util.Deque;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;

/** Passes each WAL message to the component that handles it, and collects the resulting records. */
final class WalMessageDispatcher {
  private final ReplicationSession session;
  private final StreamCursor cursor;
  private final RelationResolver relationResolver;
  private final IncrementalSnapshotter snapshotter;
  private final ControlRecordFactory controlRecordFactory;
  private final SnapshotRequestHandler snapshotRequests;
  private final Deque<SourceRecord> pendingRecords;
  private final Consumer<SourceRecord> output;

  /**
   * @param pendingRecords the queue to which records are appended
   */
  WalMessageDispatcher(ReplicationSession session, Deque<SourceRecord> pendingRecords) {
    this.session = session;
    this.pendingRecords = pendingRecords;
    cursor = session.cursor;
    relationResolver = session.relationResolver;
    snapshotter = session.snapshotter;
    controlRecordFactory = session.controlRecordFactory;
    snapshotRequests =
        new SnapshotRequestHandler(
            session.context.config().getTopicPrefix(), session.tableRegistry);
    output = pendingRecords::add;
  }

  /** Handles {@code message} and returns the estimated heap size of its rows in bytes. */
  long dispatchMessage(WalMessage message) {
    boolean isNew = !cursor.getState().isAlreadyDelivered();
    switch (message) {
      case WalMessage.RowChangeMessage change when isNew -> {
        return handleRowChange(change);
      }
      case WalMessage.BeginMessage begin -> handleBegin(begin);
      case WalMessage.CommitMessage commit -> handleCommit(commit);
      // Postgres sends a relation once for each connection, so a replayed one is needed too.
      case WalMessage.RelationMessage relation -> relationResolver.registerRelation(relation);
      case WalMessage.TruncateMessage truncate when isNew -> handleTruncate(truncate);
      case WalMessage.LogicalMessage logical when isNew -> handleLogicalMessage(logical);
      case WalMessage.RowChangeMessage _,
          WalMessage.TruncateMessage _,
          WalMessage.LogicalMessage _ -> {}
    }
    return 0;
  }

  private void handleBegin(WalMessage.BeginMessage begin) {
    cursor.beginTransaction(begin);
    snapshotter.recordTransactionStart(begin.xid());
  }

  private long handleRowChange(WalMessage.RowChangeMessage change) {
    EventMetadata metadata = cursor.nextEventMetadata(change.lsn());
    RelationResolver.ResolvedRelation table =
        relationResolver.resolveRelation(change.relationOid(), metadata.position().transaction());
    WalMessage.RelationMessage relation = relationResolver.getRelationMessage(change.relationOid());
    if (table == null) {
      if (change.operation() == Operation.INSERT
          && session.context.config().isSignalTable(relation.name())) {
        snapshotRequests.handleSignal(requireNonNull(change.after()));
      }
      return 0;
    }
    TextTuple before = table.toFullTuple(change.before(), relation.fullIdentity());
    TextTuple after = table.toFullTuple(change.after(), true);
    snapshotter.handleChange(
        new StreamedChange(table.recordFactory(), change.operation(), before, after, metadata),
        getChangeOutput(table.recordFactory(), metadata));
    return (before == null ? 0 : before.estimateSizeBytes())
        + (after == null ? 0 : after.estimateSizeBytes());
  }

  private void handleTruncate(WalMessage.TruncateMessage truncate) {
    EventMetadata metadata = cursor.nextEventMetadata(truncate.lsn());
    for (long relationOid : truncate.relationOids()) {
      RelationResolver.ResolvedRelation table =
          relationResolver.resolveRelation(relationOid, metadata.position().transaction());
      if (table != null) {
        table
            .recordFactory()
            .emitTruncate(metadata, getChangeOutput(table.recordFactory(), metadata));
      }
    }
  }

  private void handleLogicalMessage(WalMessage.LogicalMessage message) {
    EventMetadata metadata =
        message.transactional()
            ? cursor.nextEventMetadata(message.lsn())
            : cursor.buildNonTransactionalMetadata(
                message.lsn(), Temporals.toMicros(session.context.clock().instant()));
    switch (message.prefix()) {
      case IncrementalSnapshotter.MARKER_PREFIX -> {
        snapshotter.handleMarker(new String(message.content(), UTF_8), metadata);
        if (snapshotter.blocksStream()) {
          snapshotter.advanceSnapshot(cursor.getOffsetMap(), output);
        }
      }
      case SnapshotRequestHandler.MESSAGE_PREFIX ->
          snapshotRequests.handleMessage(new String(message.content(), UTF_8));
      case HeartbeatWriter.MESSAGE_PREFIX -> session.watermarkEmitter.handleHeartbeat(metadata);
      case WatermarkRequest.MESSAGE_PREFIX ->
          session.watermarkEmitter.handleRequest(new String(message.content(), UTF_8), metadata);
      default -> controlRecordFactory.emitLogicalMessage(message, metadata, output);
    }
  }

  /**
   * Advances the offset past the transaction, and attaches it to the last record or, if there is
   * none, to a heartbeat.
   */
  private void handleCommit(WalMessage.CommitMessage commit) {
    controlRecordFactory.endTransaction(cursor.nextEventMetadata(commit.endLsn()), output);
    boolean mustStoreOffset =
        cursor.commitTransaction(
            commit.endLsn(),
            session.tableRegistry.serializeTables(),
            session.tableRegistry.serializeSnapshots());
    SourceRecord lastRecord = pendingRecords.pollLast();
    if (lastRecord != null) {
      pendingRecords.add(new TransactionEndRecord(lastRecord, cursor.getOffsetMap()));
    } else if (mustStoreOffset && session.heartbeatWriter.isEnabled()) {
      pendingRecords.add(controlRecordFactory.buildHeartbeat(cursor.getOffsetMap(), null));
    }
  }

  private Consumer<SourceRecord> getChangeOutput(
      ChangeRecordFactory recordFactory, EventMetadata metadata) {
    return controlRecordFactory.withTransactionMetadata(
        recordFactory.getSchema().name(), metadata, output);
  }
}
