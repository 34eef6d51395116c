package io.shoveler.streams;

import com.google.common.base.Ticker;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.streams.StreamTable.StreamStatus;
import io.shoveler.streams.compiler.InvalidQueryException;
import io.shoveler.streams.compiler.QueryText;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Creates, maintains and describes the stream tables of one target. Not thread-safe. */
public final class StreamTableManager {
  private static final RetryPolicy<Object> CONTENTION_RETRY_POLICY =
      RetryPolicies.ofBackoffUntilTrue(
          Duration.ofMillis(20),
          error ->
              error instanceof TransientException
                  || (error instanceof DatabaseException e
                      && e.hasSqlState(
                          SqlState.TRANSACTION_ROLLBACK_CLASS, SqlState.LOCK_NOT_AVAILABLE)));

  private final PostgresConnection database;
  private final InputTableProvider inputProvider;
  private final StreamLifecycle lifecycle;

  public StreamTableManager(PostgresConnection database, InputTableProvider inputProvider) {
    this(database, inputProvider, Ticker.systemTicker());
  }

  public StreamTableManager(
      PostgresConnection database, InputTableProvider inputProvider, Ticker ticker) {
    this.database = database;
    this.inputProvider = inputProvider;
    this.lifecycle = new StreamLifecycle(database, inputProvider, ticker);
  }

  /**
   * Throws if the query has an error that is detectable without its input tables. Has no side
   * effects.
   */
  public static void checkSyntax(PostgresConnection database, StreamDefinition definition) {
    try {
      String query = new QueryText(definition.query()).wrapAsSubquery(Map.of());
      StreamTransactions.runInTransaction(
          database,
          () -> {
            database.executeVerbatim("CREATE TEMP VIEW syntax AS " + query);
            return false;
          });
    } catch (InvalidQueryException e) {
      throw createRejectionError(definition, e);
    } catch (DatabaseException e) {
      InvalidQueryException rejection = InvalidQueryException.of(e);
      if (e.hasSqlState(SqlState.SYNTAX_ERROR, SqlState.FEATURE_NOT_SUPPORTED)) {
        throw createRejectionError(definition, rejection);
      }
    }
  }

  /** Throws if {@link #createOrAlter} would reject {@code definition}. Has no side effects. */
  public void validateDefinition(StreamDefinition definition) {
    checkPublishSupported(definition);
    if (findDefinition(definition.name()).filter(definition::hasSameQueryAndMode).isPresent()) {
      return;
    }
    StreamTransactions.runInTransaction(
        database,
        () -> {
          throwUnlessMissingTable(
              definition,
              new StreamTableBuilder(database, inputProvider, definition).compileQuery());
          return false;
        });
  }

  public Optional<StreamDefinition> findDefinition(TableName name) {
    return StreamCatalog.readCatalog(database).findStream(name).map(StreamTable::definition);
  }

  public StreamDefinition getDefinition(TableName name) {
    return StreamCatalog.readCatalog(database).getStream(name).definition();
  }

  public List<TableName> listDeclaredBy(String connector) {
    return StreamCatalog.readCatalog(database).streams().stream()
        .filter(stream -> connector.equals(stream.connector()))
        .map(StreamTable::getName)
        .toList();
  }

  /**
   * Creates or alters a stream table, and rejects an invalid query. {@link #buildPendingStreams}
   * performs the initial load.
   */
  public void createOrAlter(StreamDefinition definition) {
    createOrAlter(definition, null);
  }

  /**
   * Creates or alters a stream table on behalf of a connector.
   *
   * @param connector the connector whose configuration declares it. If not null, no caller is
   *     waiting for the result, so an invalid query suspends the stream table instead of throwing.
   */
  public void createOrAlter(StreamDefinition definition, @Nullable String connector) {
    checkPublishSupported(definition);
    runWithStreamLock(
        definition.name(),
        lockTimeout -> {
          Optional<StreamTable> existingStream =
              StreamCatalog.readCatalog(database).findStream(definition.name());
          String owner = existingStream.map(StreamTable::connector).orElse(connector);
          if (!Objects.equals(owner, connector)) {
            throw createOwnershipError(definition.name(), owner);
          }
          if (existingStream.isPresent()
              && existingStream.get().definition().hasSameQueryAndMode(definition)
              && existingStream.get().target().equals(inputProvider.getTargetId())) {
            updateSchedule(existingStream.get(), definition, connector, lockTimeout);
            return;
          }
          StreamTableBuilder builder = new StreamTableBuilder(database, inputProvider, definition);
          Optional<InvalidQueryException> rejection = builder.compileQuery();
          if (connector == null) {
            throwUnlessMissingTable(definition, rejection);
          }
          builder.installBuild(rejection, connector, lockTimeout);
        });
  }

  /**
   * Updates the schedule, connector and publish flag. An ACTIVE stream table returns to LOADING, so
   * that its queues are drained before writers start refreshing it.
   */
  private void updateSchedule(
      StreamTable stream,
      StreamDefinition requested,
      @Nullable String connector,
      Duration lockTimeout) {
    if (!requested.equals(stream.definition()) || !Objects.equals(connector, stream.connector())) {
      StreamTransactions.blockWriters(database, lockTimeout);
      database.execute(
          """
          UPDATE shoveler.streams SET schedule_ms = ?, connector = ?, publish = ?,
            published_build = CASE WHEN publish THEN published_build END,
            status = CASE status WHEN 'ACTIVE' THEN 'LOADING' ELSE status END WHERE id = ?\
          """,
          requested.schedule().toMillis(),
          connector,
          requested.publish(),
          stream.id());
    }
  }

  /** Drops a stream table with its rows. */
  public void dropStream(TableName name) {
    runWithStreamLock(
        name,
        lockTimeout -> {
          StreamTransactions.blockWriters(database, lockTimeout);
          StreamCatalog catalog = StreamCatalog.readCatalog(database);
          StreamTable stream = catalog.getStream(name);
          List<StreamTable> dependents = catalog.findDependents(stream, _ -> true);
          if (!dependents.isEmpty()) {
            throw new ShovelerException(
                "Stream table %1$s reads %2$s. Drop or alter %1$s first."
                    .formatted(dependents.getFirst().getName(), name));
          }
          StreamTableBuilder.dropBuild(database, stream);
          if (stream.hasTable()) {
            database.execute("DROP TABLE IF EXISTS " + name.toSql());
          }
          database.execute(
              "DELETE FROM shoveler.stream_refreshes WHERE stream_id = ?", stream.id());
          database.execute("DELETE FROM shoveler.unpublished WHERE stream_id = ?", stream.id());
          database.execute("DELETE FROM shoveler.streams WHERE id = ?", stream.id());
        });
  }

  private void runWithStreamLock(TableName name, Consumer<Duration> work) {
    Predicate<Duration> attempt =
        lockTimeout -> {
          boolean locked = StreamTransactions.tryLockStream(database, name);
          if (locked) {
            work.accept(lockTimeout);
          }
          return locked;
        };
    Failsafe.with(CONTENTION_RETRY_POLICY).get(() -> lifecycle.runExclusiveTransaction(attempt));
  }

  /**
   * Refreshes a stream table after its dependencies. A suspended or waiting stream table is
   * retried.
   *
   * @param rebuild whether to recompile and reload it regardless of its status
   */
  public void refreshStream(TableName name, boolean rebuild) {
    database.execute(
        """
        UPDATE shoveler.streams SET status = 'PENDING'
        WHERE id = ? AND (? OR status IN ('SUSPENDED', 'WAITING'))\
        """,
        StreamCatalog.readCatalog(database).getStream(name).id(),
        rebuild);
    Failsafe.with(CONTENTION_RETRY_POLICY)
        .run(() -> inputProvider.captureExternalChanges(database));
    StreamCatalog catalog = StreamCatalog.readCatalog(database);
    for (StreamTable stream : catalog.getDependencyChain(catalog.getStream(name))) {
      Failsafe.with(CONTENTION_RETRY_POLICY).get(() -> buildOrRefresh(stream.getName()));
    }
  }

  private boolean buildOrRefresh(TableName name) {
    StreamTable stream = StreamCatalog.readCatalog(database).getStream(name);
    if (!stream.target().equals(inputProvider.getTargetId())
        && stream.status() != StreamStatus.ACTIVE) {
      throw new ShovelerException(
          "Stream table %s belongs to target %s, not %s. Use the configuration of the sink that owns it."
              .formatted(name, stream.target(), inputProvider.getTargetId()));
    }
    return switch (stream.status()) {
      case PENDING, LOADING -> lifecycle.advanceStatus(stream) && buildOrRefresh(name);
      case ACTIVE -> lifecycle.refreshStream(stream);
      case WAITING, SUSPENDED -> true;
    };
  }

  public boolean hasStreams() {
    return database.hasRows("SELECT FROM shoveler.streams");
  }

  public boolean hasPendingBuilds() {
    return database.hasRows(
        "SELECT FROM shoveler.streams WHERE target = ? AND status IN ('PENDING', 'LOADING')",
        inputProvider.getTargetId());
  }

  /**
   * Builds and loads the PENDING and LOADING stream tables, except those that another worker has
   * locked.
   */
  public void buildPendingStreams() {
    AtomicBoolean madeProgress = new AtomicBoolean(true);
    while (madeProgress.get()) {
      // Retrying here preserves the increased lock timeout.
      Failsafe.with(CONTENTION_RETRY_POLICY)
          .run(() ->
              madeProgress.set(listTargetStreams().stream().anyMatch(lifecycle::advanceStatus)));
    }
  }

  /**
   * Refreshes the scheduled stream tables that are due, in dependency order, and publishes those
   * that another target's sink has refreshed.
   */
  public void refreshDueStreams() {
    List<Integer> dueStreamIds =
        database.queryRows(
            """
            SELECT id FROM shoveler.streams WHERE status = 'ACTIVE' AND CASE WHEN schedule_ms > 0
              THEN refreshed_at + schedule_ms * interval '1 ms' <= now()
              ELSE publish AND EXISTS (SELECT FROM shoveler.unpublished WHERE stream_id = id) END\
            """,
            row -> row.getInt(1));
    if (!dueStreamIds.isEmpty()) {
      listTargetStreams().stream()
          .filter(stream ->
              dueStreamIds.contains(stream.id()) && stream.status() == StreamStatus.ACTIVE)
          .forEach(lifecycle::refreshStream);
    }
  }

  private List<StreamTable> listTargetStreams() {
    return StreamCatalog.readCatalog(database).streams().stream()
        .filter(stream -> stream.target().equals(inputProvider.getTargetId()))
        .toList();
  }

  /**
   * Returns the body of a stream table's refresh function, or empty if it has not been compiled.
   */
  public Optional<String> findDeltaSql(TableName name) {
    return database.queryFirst(
        "SELECT prosrc FROM pg_proc WHERE pronamespace = to_regnamespace(?) AND proname = 'refresh'",
        row -> row.getString(1),
        StreamCatalog.readCatalog(database).getStream(name).buildSchema());
  }

  private void checkPublishSupported(StreamDefinition definition) {
    if (definition.publish() && inputProvider.getPublisher().isEmpty()) {
      throw createRejectionError(
          definition,
          new InvalidQueryException(
              "only a lake sink can publish it; set publish to false", false));
    }
  }

  private static void throwUnlessMissingTable(
      StreamDefinition definition, Optional<InvalidQueryException> rejection) {
    if (rejection.isPresent() && !rejection.get().isMissingTable()) {
      throw createRejectionError(definition, rejection.get());
    }
  }

  private static ShovelerException createRejectionError(
      StreamDefinition definition, InvalidQueryException rejection) {
    return new ShovelerException(
        "Stream table " + definition.name() + " is rejected: " + rejection.getMessage() + ".");
  }

  private static ShovelerException createOwnershipError(
      TableName name, @Nullable String connector) {
    return new ShovelerException(
        "Stream table %s is declared in the configuration of connector %s. Change it there, or drop it first."
            .formatted(name, connector));
  }
}
