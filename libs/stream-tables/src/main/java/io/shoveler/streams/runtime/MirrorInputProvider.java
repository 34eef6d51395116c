package io.shoveler.streams.runtime;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Json;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.engine.target.postgres.PostgresTarget;
import io.shoveler.streams.InputTableProvider;
import io.shoveler.streams.ResultPublisher;
import io.shoveler.streams.compiler.InputTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Provides stream tables with the mirrors of one target, the mirrors in the Postgres database
 * itself, and the unmirrored tables of a lake.
 *
 * @param targetFactory opens a new target for each scan, because an initial load runs concurrently
 *     with the sink
 * @param lakeInputs null if the target is not a lake
 */
public record MirrorInputProvider(
    String targetId, Supplier<Target> targetFactory, @Nullable LakeInputProvider lakeInputs)
    implements InputTableProvider {
  private static final String POSTGRES_TARGET_ID = new PostgresTarget().getId();

  public static MirrorInputProvider of(Supplier<Target> targetFactory) {
    try (Target target = targetFactory.get()) {
      return new MirrorInputProvider(
          target.getId(),
          targetFactory,
          target instanceof LakeTarget lakeTarget
              ? new LakeInputProvider(lakeTarget.getCatalogSettings(), lakeTarget.getSettings())
              : null);
    }
  }

  @Override
  public String getTargetId() {
    return targetId;
  }

  @Override
  public List<InputTable> findTables(PostgresConnection database, Set<String> names) {
    Stream<InputTable> mirrors =
        Stream.of(targetId, POSTGRES_TARGET_ID)
            .distinct()
            .flatMap(mirrorTargetId ->
                findLayouts(database, mirrorTargetId, names).stream()
                    .map(layout -> toInputTable(mirrorTargetId, layout)));
    return Stream.concat(
            mirrors,
            lakeInputs == null ? Stream.empty() : lakeInputs.findTables(database, names).stream())
        .toList();
  }

  @Override
  public void captureExternalChanges(PostgresConnection database) {
    if (lakeInputs != null) {
      lakeInputs.captureExternalChanges(database);
    }
  }

  @Override
  public Optional<ResultPublisher> getPublisher() {
    return Optional.ofNullable(lakeInputs).map(LakeInputProvider::getPublisher);
  }

  @Override
  public void scanTable(
      PostgresConnection database, InputTable table, Consumer<@Nullable Object[]> rowConsumer) {
    if (table.target().startsWith(InputTable.FEED_PREFIX)) {
      requireNonNull(lakeInputs).scanTable(database, table, rowConsumer);
      return;
    }
    TableLayout layout =
        findLayouts(database, targetId, Set.of(table.name().name())).stream()
            .filter(candidate -> candidate.name().equals(table.name()))
            .findFirst()
            .orElseThrow();
    // Only lake tables are non-local.
    try (LakeTarget lakeTarget = (LakeTarget) targetFactory.get()) {
      lakeTarget.scanTable(database, layout, row -> rowConsumer.accept(row.values()));
    }
  }

  private static List<TableLayout> findLayouts(
      PostgresConnection database, String mirrorTargetId, Set<String> names) {
    return database.queryRows(
        """
        SELECT definition FROM shoveler.table_states
        WHERE target = ? AND table_name = ANY (?::text[]) AND definition IS NOT NULL ORDER BY id\
        """,
        row -> Json.deserialize(row.getString(1), TableDefinition.class).mirrorSchema().toLayout(),
        mirrorTargetId,
        names.toArray(String[]::new));
  }

  static InputTable toInputTable(String mirrorTargetId, TableLayout layout) {
    return new InputTable(
        mirrorTargetId,
        layout.name(),
        mirrorTargetId.equals(POSTGRES_TARGET_ID),
        layout.columns().stream()
            .map(c -> new InputTable.InputColumn(c.id(), c.name(), c.type(), c.required()))
            .toList(),
        layout.keyIndexes().stream()
            .map(columnIndex -> layout.columns().get(columnIndex).id())
            .toList());
  }
}
