package io.shoveler.streams;

import io.shoveler.core.Json;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.StreamTable.StreamStatus;
import io.shoveler.streams.compiler.CompiledQuery;
import io.shoveler.streams.compiler.RefreshMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A point-in-time view of a database's stream tables, in topological order: each comes after those
 * that it reads.
 */
record StreamCatalog(List<StreamTable> streams) {
  static StreamCatalog readCatalog(PostgresConnection database) {
    List<StreamTable> streams =
        database.queryRows("SELECT * FROM shoveler.streams", StreamCatalog::readStreamTable);
    streams.sort(
        Comparator.comparingInt(StreamTable::getDependencyDepth).thenComparingInt(StreamTable::id));
    return new StreamCatalog(streams);
  }

  private static StreamTable readStreamTable(ResultSet row) throws SQLException {
    String compiledJson = row.getString("compiled");
    return new StreamTable(
        row.getInt("id"),
        new StreamDefinition(
            new TableName(row.getString("table_schema"), row.getString("table_name")),
            row.getString("query"),
            Duration.ofMillis(row.getLong("schedule_ms")),
            RefreshMode.valueOf(row.getString("requested_mode")),
            row.getBoolean("publish")),
        row.getString("target"),
        row.getString("connector"),
        StreamStatus.valueOf(row.getString("status")),
        row.getBoolean("has_table"),
        row.getBoolean("loaded"),
        row.getString("build"),
        compiledJson == null ? null : Json.deserialize(compiledJson, CompiledQuery.class));
  }

  Optional<StreamTable> findStream(TableName name) {
    return streams.stream().filter(stream -> stream.getName().equals(name)).findFirst();
  }

  StreamTable getStream(TableName name) {
    return findStream(name)
        .orElseThrow(() ->
            new ShovelerException(
                "There is no stream table "
                    + name
                    + ". See shoveler.stream_tables for the names."));
  }

  /**
   * Returns the stream tables that match {@code filter} and read {@code upstream}, directly or
   * through other matching stream tables.
   */
  List<StreamTable> findDependents(StreamTable upstream, Predicate<StreamTable> filter) {
    List<StreamTable> reachable = new ArrayList<>(List.of(upstream));
    for (StreamTable stream : streams) {
      if (stream.id() != upstream.id() && filter.test(stream) && stream.readsAnyOf(reachable)) {
        reachable.add(stream);
      }
    }
    return reachable.subList(1, reachable.size());
  }

  /**
   * Returns the transitive dependencies of {@code downstream} in topological order, followed by
   * {@code downstream} itself.
   */
  List<StreamTable> getDependencyChain(StreamTable downstream) {
    return streams.stream()
        .filter(stream ->
            stream.equals(downstream) || findDependents(stream, _ -> true).contains(downstream))
        .toList();
  }

  /** Returns the names of the {@code candidates} that {@code target} publishes. */
  static List<TableName> filterPublished(Collection<StreamTable> candidates, String target) {
    return candidates.stream()
        .filter(stream -> stream.definition().publish() && stream.target().equals(target))
        .map(StreamTable::getName)
        .toList();
  }

  /**
   * Returns {@code upstream}, followed by the immediate stream tables that are refreshed in the
   * same transaction.
   */
  List<StreamTable> withImmediateDependents(StreamTable upstream) {
    return Stream.concat(
            Stream.of(upstream), findDependents(upstream, StreamTable::isImmediate).stream())
        .toList();
  }

  static void setStatus(StatementBatch batch, StreamTable stream, StreamStatus status) {
    batch.add("UPDATE shoveler.streams SET status = ? WHERE id = ?", status.name(), stream.id());
  }
}
