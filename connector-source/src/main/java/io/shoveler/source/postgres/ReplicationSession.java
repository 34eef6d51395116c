package io.shoveler.source.postgres;

import static java.util.Objects.requireNonNullElse;

import com.google.common.io.Closer;
import io.shoveler.core.ShovelerException;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.config.SourceDatabase;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.PublicationManager;
import io.shoveler.source.postgres.catalog.ReplicationSlot;
import io.shoveler.source.postgres.catalog.SourcePrerequisiteValidator;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.snapshot.IncrementalSnapshotter;
import io.shoveler.source.postgres.wal.WalStream;
import io.shoveler.source.records.ControlRecordFactory;
import io.shoveler.source.records.EnvelopeFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Connects to the source, prepares the publication and the slot, and starts the WAL stream. Owns
 * the connections and the components that depend on them.
 */
final class ReplicationSession implements AutoCloseable {
  final PostgresReaderContext context;
  final WalStream walStream;
  final CapturedTableRegistry tableRegistry;
  final IncrementalSnapshotter snapshotter;
  final RelationResolver relationResolver;
  final SchemaChangePoller schemaPoller;
  final ControlRecordFactory controlRecordFactory;
  final WatermarkEmitter watermarkEmitter;
  final HeartbeatWriter heartbeatWriter;
  final StreamCursor cursor;

  private final Closer resources;

  private ReplicationSession(
      PostgresReaderContext context,
      @Nullable SourceOffset storedOffset,
      boolean snapshotAllTables,
      Closer resources) {
    this.context = context;
    this.resources = resources;
    SourceConfig config = context.config();
    PostgresCatalog catalog = openCatalog(config, resources);
    PublicationManager publication = new PublicationManager(config, catalog);
    // A slot cannot decode WAL that predates its publication, so the publication is created first.
    publication.reconcileTables();

    walStream = new WalStream(config, context.ticker());
    resources.register(walStream::close);
    StartPosition startPosition =
        prepareSlot(
            config,
            storedOffset,
            walStream.identifySystem(),
            new ReplicationSlot(config, catalog),
            publication);
    walStream.startStreaming(startPosition.getStartLsn());

    tableRegistry = new CapturedTableRegistry(config, catalog, publication, storedOffset);
    if (startPosition.gapReason() != null || snapshotAllTables) {
      tableRegistry.invalidateAllTables(
          requireNonNullElse(startPosition.gapReason(), "snapshot.mode is always"));
    }

    EnvelopeFactory envelopeFactory = new EnvelopeFactory(config, context.clock());
    resources.register(envelopeFactory::close);
    snapshotter =
        new IncrementalSnapshotter(
            config,
            catalog,
            publication,
            tableRegistry,
            envelopeFactory,
            context.ackTracker(),
            context.ticker());
    resources.register(snapshotter::close);
    relationResolver =
        new RelationResolver(config, catalog, publication, tableRegistry, envelopeFactory);
    schemaPoller =
        new SchemaChangePoller(catalog, publication, tableRegistry, snapshotter, context.ticker());
    controlRecordFactory = new ControlRecordFactory(envelopeFactory);
    watermarkEmitter =
        new WatermarkEmitter(
            config, catalog, tableRegistry, schemaPoller, context.producedOffsets());
    heartbeatWriter = new HeartbeatWriter(config, catalog.getDatabase(), context.ticker());

    // The first poll registers new tables, which the initial offset must include.
    schemaPoller.pollIfDue();
    cursor =
        new StreamCursor(
            startPosition
                .offset()
                .withTables(tableRegistry.serializeTables(), tableRegistry.serializeSnapshots()),
            context.producedOffsets());
  }

  /** Opens a session, or closes whatever it has opened and throws. */
  static ReplicationSession open(
      PostgresReaderContext context,
      @Nullable SourceOffset storedOffset,
      boolean snapshotAllTables) {
    Closer resources = Closer.create();
    try {
      return new ReplicationSession(context, storedOffset, snapshotAllTables, resources);
    } catch (RuntimeException e) {
      closeResources(resources);
      throw e;
    }
  }

  @Override
  public void close() {
    closeResources(resources);
  }

  private static PostgresCatalog openCatalog(SourceConfig config, Closer resources) {
    SourceDatabase source = config.openConnection(Map.of());
    resources.register(source.database()::close);
    // Neither application locks nor synchronous standbys may block the stream.
    source.database().executeVerbatim("SET lock_timeout = '1s'; SET synchronous_commit = local");
    PostgresCatalog catalog = new PostgresCatalog(config, source);
    new SourcePrerequisiteValidator(
            config,
            catalog,
            (_, message) -> {
              throw new ShovelerException(message);
            })
        .checkServer();
    return catalog;
  }

  /**
   * Stores a new epoch, creates the slot if it is missing or invalidated, and returns the start
   * position.
   */
  private static StartPosition prepareSlot(
      SourceConfig config,
      @Nullable SourceOffset storedOffset,
      WalStream.ClusterIdentity cluster,
      ReplicationSlot slot,
      PublicationManager publication) {
    StartPlan plan =
        StartPlan.of(
            storedOffset,
            cluster,
            publication.readEpoch(),
            slot.getName(),
            slot.readState().orElse(null),
            config.getSnapshotMode());
    if (plan.storesEpoch()) {
      publication.writeEpoch(plan.epoch());
    }
    ReplicationSlot.ReplicationSlotState slotState = plan.reusableSlot();
    if (slotState == null) {
      slot.dropIfInactive();
      slotState = slot.createSlot();
    }
    return plan.toStartPosition(slotState.confirmedFlushLsn());
  }

  private static void closeResources(Closer resources) {
    try {
      resources.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
