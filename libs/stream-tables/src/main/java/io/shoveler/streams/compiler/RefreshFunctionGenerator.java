package io.shoveler.streams.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shoveler.core.Sql;
import io.shoveler.streams.delta.Delta;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RefreshProgram;
import io.shoveler.streams.delta.RefreshProgram.DeltaStorage;
import io.shoveler.streams.delta.ScanSource;
import io.shoveler.streams.delta.TypeResolver;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Generates the SQL that creates the input queues, state tables and functions of one build. */
public record RefreshFunctionGenerator(
    String schema,
    CompiledQuery compiledQuery,
    Map<ScanSource, StreamInput> inputs,
    TypeResolver typeResolver,
    Consumer<RefreshProgram> programWriter) {
  public static final int MAX_HISTORY_ENTRIES = 1000;

  private static final int STAGING_THRESHOLD_BYTES = 8 << 20;

  /**
   * Planner settings that make every join an index lookup for each delta row, however small the
   * table was at planning time.
   */
  private static final List<String> INDEX_LOOKUP_SETTINGS =
      List.of(
          "enable_seqscan = off",
          "enable_bitmapscan = off",
          "enable_hashjoin = off",
          "enable_mergejoin = off",
          "enable_memoize = off",
          "plan_cache_mode = force_generic_plan");

  private static final List<String> COST_BASED_SETTINGS =
      List.of(
          "enable_seqscan = on",
          "enable_hashjoin = on",
          "enable_mergejoin = on",
          "plan_cache_mode = force_custom_plan");

  /**
   * The body of the refresh function. It reads deltas from its parameters and, if {@code queued} is
   * true, also from the queues. The UPDATE locks the stream table's catalog row.
   */
  private static final String REFRESH_TEMPLATE =
      """
      DECLARE
        stream int; rows_in bigint := 0; rows_out bigint := 0; written bigint; bytes bigint;%s
      BEGIN
        UPDATE shoveler.streams SET refreshed_at = statement_timestamp()
        WHERE build = '%2$s' AND loaded AND status IN ('LOADING', 'ACTIVE') RETURNING id INTO stream;
        IF stream IS NULL THEN RETURN; END IF;
        BEGIN
          IF queued THEN
      %3$s
          END IF;
          rows_in := 0%4$s;
          IF rows_in = 0 AND NOT %5$s THEN RETURN; END IF;
      %6$s
        EXCEPTION WHEN OTHERS OR query_canceled THEN
          PERFORM shoveler.stop_stream('%2$s', SQLSTATE, SQLERRM);
          RETURN;
        END;
      %7$s
      END\
      """;

  /** Reads all queues in one statement, so that each writer's transaction is seen atomically. */
  private static final String DRAIN_TEMPLATE =
      """
      SELECT 0%s%s INTO bytes%s;
      IF bytes > %d THEN
        PERFORM %s.stage();
      %s  PERFORM %5$s.apply_staged(false);
        RETURN;
      END IF;
      %s\
      """;

  /**
   * A row may be added in one batch and removed in a later one, so multiple batches must be
   * consolidated.
   */
  private static final String DEQUEUE_BATCHES_TEMPLATE =
      """
      WITH taken AS (DELETE FROM {queue} WHERE ctid = ANY ({input}_batches) RETURNING batch),
          batches AS (TABLE taken UNION ALL SELECT {input})
      """;

  private static final String DEQUEUE_INTO_PARAMETER_TEMPLATE =
      """
      IF cardinality({input}_batches) = 1 AND {input} IS NULL THEN
        DELETE FROM {queue} WHERE ctid = {input}_batches[1] RETURNING batch INTO {input};
      ELSIF cardinality({input}_batches) > 0 THEN
        %s  SELECT array_agg(ROW(d.*)::{change}) INTO {input} FROM ({net}) d;
      END IF;
      """
          .formatted(DEQUEUE_BATCHES_TEMPLATE);

  private static final String APPLY_STAGED_TEMPLATE =
      """
      DECLARE
        stream int := (SELECT id FROM shoveler.streams WHERE build = '%s');
        rows_in bigint := 0%s; rows_out bigint := 0; written bigint;
      BEGIN
      %s
      %s%s
      END\
      """;

  private static final String RECORD_HISTORY_TEMPLATE =
      """
      INSERT INTO shoveler.stream_refreshes VALUES (stream, nextval('%s.slot$'), %s, %s,
        rows_in, rows_out, clock_timestamp() - %2$s)
      ON CONFLICT (stream_id, slot) DO UPDATE SET started_at = excluded.started_at, mode = excluded.mode,
        rows_in = excluded.rows_in, rows_out = excluded.rows_out, duration = excluded.duration;\
      """;

  String generateScript() {
    RefreshProgram arrayProgram = compileProgram(DeltaStorage.ARRAYS);
    String queueDdl =
        expandForEachInput(
            """
            CREATE TYPE {change} AS ({definitions}w bigint);
            CREATE TABLE {queue} (batch {change}[]);
            ALTER TABLE {queue} ALTER batch SET STORAGE EXTERNAL;
            """);
    List<String> statements = new ArrayList<>(arrayProgram.getDdlStatements());
    statements.add(
        "CREATE SEQUENCE %s.slot$ MAXVALUE %d CYCLE".formatted(schema, MAX_HISTORY_ENTRIES));
    statements.add(
        buildCreateFunctionSql(
            "refresh(queued boolean" + expandForEachInput(", {input} {change}[] = NULL") + ")",
            buildRefreshBody(arrayProgram)));
    statements.add(
        buildCreateFunctionSql(
            "stage()",
            "BEGIN\n" + expandForEachInput("CREATE TABLE {staged} OF {change};\n") + "END"));
    statements.add(
        buildCreateFunctionSql(
            "apply_staged(loading boolean)",
            buildApplyStagedBody(compileProgram(DeltaStorage.TABLES))));
    return queueDdl + String.join(";\n", statements);
  }

  private RefreshProgram compileProgram(DeltaStorage storage) {
    RefreshProgram program =
        new RefreshProgram(
            schema, storage, typeResolver, source -> buildInputDelta(source, storage));
    programWriter.accept(program);
    return program;
  }

  private Delta buildInputDelta(ScanSource source, DeltaStorage storage) {
    StreamInput input = requireNonNull(inputs.get(source));
    String fromItem =
        storage == DeltaStorage.ARRAYS
            ? "unnest(" + input.getParameterName() + ")"
            : input.getStagingTableName();
    String guard =
        storage == DeltaStorage.ARRAYS ? input.getParameterName() + " IS NOT NULL" : "true";
    return new Delta(
        source.getRequiredColumns(), "SELECT * FROM " + fromItem, Set.of(guard), false);
  }

  private String buildRefreshBody(RefreshProgram program) {
    String drainSql =
        DRAIN_TEMPLATE.formatted(
            expandForEachInput(" + (SELECT coalesce(sum(pg_column_size(batch)), 0) FROM {queue})"),
            expandForEachInput(", ARRAY(SELECT ctid FROM {queue})"),
            expandForEachInput(", {input}_batches"),
            STAGING_THRESHOLD_BYTES,
            schema,
            expandForEachInput("  " + DEQUEUE_BATCHES_TEMPLATE + "  INSERT INTO {staged} {net};\n"),
            expandForEachInput(DEQUEUE_INTO_PARAMETER_TEMPLATE));
    return REFRESH_TEMPLATE.formatted(
        expandForEachInput(" {input}_batches tid[];"),
        schema,
        drainSql,
        expandForEachInput(" + coalesce(cardinality({input}), 0)"),
        compiledQuery.nondeterministic(),
        program.buildBlock(),
        RECORD_HISTORY_TEMPLATE.formatted(schema, "statement_timestamp()", getModeLiteral()));
  }

  private String buildApplyStagedBody(RefreshProgram program) {
    return APPLY_STAGED_TEMPLATE.formatted(
        schema,
        expandForEachInput(" + (SELECT count(*) FROM {staged})"),
        program.buildBlock(),
        expandForEachInput("DROP TABLE {staged};\n"),
        RECORD_HISTORY_TEMPLATE.formatted(
            schema,
            "CASE WHEN loading THEN now() ELSE statement_timestamp() END",
            "CASE WHEN loading THEN 'LOAD' ELSE " + getModeLiteral() + " END"));
  }

  private String getModeLiteral() {
    return compiledQuery.fullRefreshReason() == null ? "'DIFFERENTIAL'" : "'FULL'";
  }

  private String buildCreateFunctionSql(String signature, String body) {
    String settings =
        Stream.of(
                EvaluationSettings.ASSIGNMENTS,
                compiledQuery.fullRefreshReason() == null
                    ? INDEX_LOOKUP_SETTINGS
                    : COST_BASED_SETTINGS)
            .flatMap(List::stream)
            .map(setting -> " SET " + setting)
            .collect(joining());
    return "CREATE FUNCTION %s.%s RETURNS void LANGUAGE plpgsql%s AS %s"
        .formatted(schema, signature, settings, Sql.quoteLiteral(body));
  }

  private String expandForEachInput(String template) {
    StringBuilder sql = new StringBuilder();
    inputs.forEach((source, input) -> {
      Delta batches =
          new Delta(
              source.getRequiredColumns(),
              "SELECT u.* FROM batches, unnest(batch) u",
              Set.of(),
              false);
      sql.append(
          template
              .replace("{input}", input.getParameterName())
              .replace("{queue}", input.getQueueTableName(schema))
              .replace("{change}", input.getDeltaTypeName(schema))
              .replace("{staged}", input.getStagingTableName())
              .replace("{definitions}", PlanColumn.formatDefinitions(source.getRequiredColumns()))
              .replace("{net}", batches.consolidateWeights().sql()));
    });
    return sql.toString();
  }

  /**
   * Returns the SQL for the triggers that append the deltas of an upstream stream table to the
   * queue of {@code input}.
   */
  public static String buildCaptureTriggersSql(String schema, StreamInput input) {
    String columns =
        input.capturedColumnIds().stream()
            .map(columnId ->
                input.table().columns().get(input.table().indexOfColumn(columnId)).name())
            .map(name -> "t." + Sql.quoteIdentifier(name) + ", ")
            .collect(joining());
    String body =
        """
        BEGIN
          IF EXISTS (SELECT FROM shoveler.streams WHERE build = '%s' AND status IN ('LOADING', 'ACTIVE')) THEN
            INSERT INTO %s SELECT array_agg(change) FROM (
              SELECT ROW(%sTG_ARGV[0]::bigint)::%s AS change, row_number() OVER () / 1000 AS part FROM changed t) d
            GROUP BY part;
          END IF;
          RETURN NULL;
        END\
        """
            .formatted(
                schema, input.getQueueTableName(schema), columns, input.getDeltaTypeName(schema));
    return """
    CREATE FUNCTION %1$s.%2$s() RETURNS trigger LANGUAGE plpgsql AS %3$s;
    CREATE TRIGGER %1$s_added AFTER INSERT ON %4$s REFERENCING NEW TABLE AS changed
      EXECUTE FUNCTION %1$s.%2$s('1');
    CREATE TRIGGER %1$s_removed AFTER DELETE ON %4$s REFERENCING OLD TABLE AS changed
      EXECUTE FUNCTION %1$s.%2$s('-1')\
    """
        .formatted(
            schema, input.getParameterName(), Sql.quoteLiteral(body), input.table().name().toSql());
  }
}
