package io.shoveler.streams.compiler;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.delta.Delta;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RefreshProgram;
import io.shoveler.streams.delta.ScanSource;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.plan.QueryPlan;
import io.shoveler.streams.plan.QueryPlanner;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Creates the state tables and the refresh functions of one stream table in its build schema. */
public final class QueryCompiler {
  private final PostgresConnection database;
  private final String schema;
  private final QueryText query;
  private final RefreshMode mode;
  private final QueryAnalysis analysis;
  private final TypeResolver typeResolver;
  private final ResultTable resultTable;
  private final Map<TableName, ScanSource> sources = new LinkedHashMap<>();

  public QueryCompiler(
      PostgresConnection database,
      String schema,
      TableName streamName,
      QueryText query,
      RefreshMode mode,
      QueryAnalysis analysis) {
    this.database = database;
    this.schema = schema;
    this.query = query;
    this.mode = mode;
    this.analysis = analysis;
    this.typeResolver = new TypeResolver(database, schema);
    this.resultTable =
        new ResultTable(streamName, ResultTable.readColumns(database, analysis.getViewName()));
    if (analysis.readsSystemColumns()) {
      throw new InvalidQueryException(
          "it reads a system column, such as ctid or xmin, and system columns are not mirrored",
          false);
    }
    for (ResultTable.ResultColumn column : resultTable.columns()) {
      if (column.name().matches(ResultTable.ROW_ID + "|tableoid|ctid|[xc]min|[xc]max")) {
        throw new InvalidQueryException(
            "the column name " + column.name() + " is reserved; give the column an alias", false);
      }
    }
  }

  public CompiledQuery compileQuery(int dependencyDepth) {
    String fullRefreshReason = "its refresh mode is FULL";
    if (mode != RefreshMode.FULL) {
      database.execute("SAVEPOINT incremental");
      try {
        return installFunctions(planIncrementalRefresh(), null, dependencyDepth);
      } catch (UnsupportedQueryException e) {
        fullRefreshReason = String.valueOf(e.getMessage());
      } catch (DatabaseException e) {
        fullRefreshReason =
            "its operator state cannot be stored: " + InvalidQueryException.of(e).getMessage();
      }
      database.execute("ROLLBACK TO incremental");
    }
    if (mode == RefreshMode.DIFFERENTIAL) {
      throw new InvalidQueryException(
          "it cannot be refreshed incrementally, because "
              + fullRefreshReason
              + "; use refresh mode AUTO or FULL",
          false);
    }
    return installFunctions(planFullRefresh(), fullRefreshReason, dependencyDepth);
  }

  private Consumer<RefreshProgram> planIncrementalRefresh() {
    Optional<String> nondeterministicConstruct = analysis.findNondeterministicConstruct();
    if (nondeterministicConstruct.isPresent()) {
      throw new UnsupportedQueryException(nondeterministicConstruct.get());
    } else if (analysis.returnsSetsInSelectList()) {
      throw new UnsupportedQueryException("a set-returning function in a select list");
    } else if (analysis.readsWholeRows()) {
      throw new UnsupportedQueryException("a reference to a whole row");
    }
    createScanSources();
    Map<String, ScanSource> sourcesByName = new HashMap<>();
    sources.forEach((placeholder, source) -> sourcesByName.put(placeholder.name(), source));
    QueryPlan plan =
        new QueryPlanner(typeResolver, sourcesByName, analysis.getAggregateNames())
            .planQuery(analysis.getDeparsedQuery());
    List<PlanColumn> uniqueKey = plan.operator().getUniqueKey().orElse(plan.outputs());
    Set<PlanColumn> requiredColumns = Sets.union(Set.copyOf(plan.outputs()), Set.copyOf(uniqueKey));
    validateProgram(program -> plan.operator().compileConsolidatedDelta(program, requiredColumns));
    return program ->
        resultTable.applyDelta(
            program,
            plan.operator().compileConsolidatedDelta(program, requiredColumns),
            plan.outputs(),
            uniqueKey);
  }

  /**
   * Executes every generated statement once and rolls back, so that errors surface while a full
   * refresh is still possible as a fallback.
   */
  private void validateProgram(Consumer<RefreshProgram> programWriter) {
    // The first pass only determines which columns of sources and shared operators are required.
    programWriter.accept(RefreshProgram.createDryRun(schema, typeResolver));
    RefreshProgram program = RefreshProgram.createDryRun(schema, typeResolver);
    programWriter.accept(program);
    database.execute("SAVEPOINT rehearsal");
    database.executeVerbatim(String.join(";\n", program.getDdlStatements()));
    // On empty inputs, a valid query may raise a data exception such as division by zero.
    String block =
        "BEGIN " + program.buildBlock() + " EXCEPTION WHEN data_exception THEN NULL; END";
    database.executeVerbatim("DO " + Sql.quoteLiteral(block));
    database.execute("ROLLBACK TO rehearsal");
  }

  private Consumer<RefreshProgram> planFullRefresh() {
    createScanSources();
    sources.forEach((placeholder, source) -> {
      List<String> referencedColumns = analysis.findReferencedColumns(placeholder);
      for (int i = 0; i < source.getColumns().size(); i++) {
        if (analysis.readsWholeRows()
            || source.getKeyIndexes().contains(i)
            || referencedColumns.contains(source.getColumnNames().get(i))) {
          source.requireColumn(source.getColumns().get(i));
        }
      }
    });
    List<PlanColumn> outputs =
        typeResolver.describeRelation(analysis.getViewName()).stream()
            .map(typeResolver::createColumn)
            .toList();
    return program -> {
      sources.forEach(
          (placeholder, source) -> FullRefresh.applySourceDelta(program, source, placeholder));
      Delta difference = FullRefresh.buildResultDelta(analysis.getViewName(), resultTable, outputs);
      resultTable.applyDelta(
          program, program.materializeConsolidated(difference), outputs, outputs);
    };
  }

  private void createScanSources() {
    analysis
        .getInputTables()
        .forEach((placeholder, table) ->
            sources.put(
                placeholder,
                new ScanSource(
                    table.columns().stream().map(InputTable.InputColumn::name).toList(),
                    typeResolver.describeRelation(placeholder.toSql()).stream()
                        .map(typeResolver::createColumn)
                        .toList(),
                    table.key().stream().map(table::indexOfColumn).toList())));
  }

  private CompiledQuery installFunctions(
      Consumer<RefreshProgram> programWriter,
      @Nullable String fullRefreshReason,
      int dependencyDepth) {

    Map<ScanSource, StreamInput> inputs = new LinkedHashMap<>();
    sources.forEach((placeholder, source) -> {
      InputTable table = requireNonNull(analysis.getInputTables().get(placeholder));
      List<Integer> capturedColumnIds =
          source.getRequiredColumns().stream()
              .map(column -> table.columns().get(source.getColumns().indexOf(column)).id())
              .toList();
      inputs.put(source, new StreamInput(table, inputs.size() + 1, capturedColumnIds));
    });
    boolean selectsAllColumns = analysis.readsWholeRows() || query.hasStar();
    CompiledQuery compiledQuery =
        new CompiledQuery(
            List.copyOf(inputs.values()),
            fullRefreshReason,
            analysis.findNondeterministicConstruct().isPresent(),
            selectsAllColumns,
            dependencyDepth,
            resultTable.columns());
    database.executeVerbatim(
        new RefreshFunctionGenerator(schema, compiledQuery, inputs, typeResolver, programWriter)
            .generateScript());
    return compiledQuery;
  }
}
