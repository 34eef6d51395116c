package io.shoveler.streams.delta;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Accumulates the body of a PL/pgSQL function, and the DDL for the tables and types that it needs.
 * A query is compiled once for each {@link DeltaStorage}, and both programs share the same state
 * tables.
 */
public final class RefreshProgram {
  /** Where intermediate deltas are stored between statements. */
  public enum DeltaStorage {
    /** Array variables, which need no DDL and allow cached plans. */
    ARRAYS,
    /** Temporary tables, for initial loads and for deltas of any size. */
    TABLES
  }

  /**
   * The PL/pgSQL variable that is true during the initial load, when every source row is an
   * addition.
   */
  static final String LOADING_FLAG = "loading";

  // The name suffixes of a buffer's two flags. At least one flag is true if the buffer has rows.
  // For a consolidated buffer, they indicate which weight signs occur.
  static final String ADDS_FLAG_SUFFIX = "_adds";
  static final String REMOVES_FLAG_SUFFIX = "_removes";

  /** An intermediate delta that one statement materializes for later statements. */
  public final class DeltaBuffer {
    private final String name;
    private final List<PlanColumn> columns;
    private final String fields;

    private DeltaBuffer(
        String name, Collection<PlanColumn> columns, Collection<String> extraColumns) {
      this.name = name;
      this.columns = List.copyOf(columns);
      this.fields =
          PlanColumn.formatNames(columns)
              + extraColumns.stream().map(e -> e + ", ").collect(joining());
    }

    /** Appends {@code delta} to the buffer's rows. */
    void appendDelta(Delta delta) {
      if (storage == DeltaStorage.TABLES) {
        assignDelta("", delta);
        return;
      }
      String prefix = "{v} := {v} || ARRAY(SELECT ROW({columns}w)::{schema}.{v} FROM ";
      addStatement(
          delta,
          expandTemplate(prefix)
              + delta.toFromItem()
              + expandTemplate(");\n  {v}_adds := cardinality({v}) > 0"));
    }

    /**
     * Fills the buffer in one statement. {@code withClause} is separate because a data-modifying
     * WITH must be at the top level.
     */
    void assignDelta(String withClause, Delta delta) {
      String prefix = "INSERT INTO pg_temp.{v} SELECT {columns}w FROM ";
      String suffix =
          ";\n  {v}_adds := {v}_adds OR FOUND; {v}_removes := {v}_adds AND NOT " + LOADING_FLAG;
      if (storage == DeltaStorage.ARRAYS) {
        prefix = "SELECT array_agg(ROW({columns}w)::{schema}.{v}), max(w) > 0, min(w) < 0 FROM ";
        suffix = " INTO {v}, {v}_adds, {v}_removes";
      }
      addStatement(
          delta, withClause + expandTemplate(prefix) + delta.toFromItem() + expandTemplate(suffix));
    }

    private String expandTemplate(String template) {
      return template.replace("{v}", name).replace("{columns}", fields).replace("{schema}", schema);
    }

    Delta toDelta() {
      return toDelta(false);
    }

    Delta toDelta(boolean consolidated) {
      String fromItem = storage == DeltaStorage.ARRAYS ? "unnest(" + name + ")" : "pg_temp." + name;
      return new Delta(
          columns,
          "SELECT * FROM " + fromItem,
          Set.of(name + ADDS_FLAG_SUFFIX, name + REMOVES_FLAG_SUFFIX),
          consolidated);
    }
  }

  private final String schema;
  private final DeltaStorage storage;
  private final TypeResolver typeResolver;
  private final Function<ScanSource, Delta> sourceDeltas;

  private final List<String> ddlStatements = new ArrayList<>();
  private final List<DeltaBuffer> buffers = new ArrayList<>();
  private final StringBuilder statements = new StringBuilder();
  private final StringBuilder postLoadStatements = new StringBuilder();
  private final IdentityHashMap<RelationalOperator, Delta> compiledDeltas = new IdentityHashMap<>();
  private int lastObjectNumber;
  private boolean dryRun;

  /**
   * Creates a program whose state tables are in {@code schema}, and which reads each source's delta
   * from {@code sourceDeltas}.
   */
  public RefreshProgram(
      String schema,
      DeltaStorage storage,
      TypeResolver typeResolver,
      Function<ScanSource, Delta> sourceDeltas) {
    this.schema = schema;
    this.storage = storage;
    this.typeResolver = typeResolver;
    this.sourceDeltas = sourceDeltas;
  }

  /**
   * Creates a program for validation: its source deltas are empty, but it executes every statement.
   */
  public static RefreshProgram createDryRun(String schema, TypeResolver typeResolver) {
    String emptyDeltaTemplate = "SELECT %s1::int8 AS w WHERE false";
    RefreshProgram program =
        new RefreshProgram(
            schema,
            DeltaStorage.ARRAYS,
            typeResolver,
            source ->
                new Delta(
                    source.getRequiredColumns(),
                    emptyDeltaTemplate.formatted(
                        PlanColumn.formatNulls(source.getRequiredColumns())),
                    Set.of("true"),
                    false));
    program.dryRun = true;
    return program;
  }

  TypeResolver getTypeResolver() {
    return typeResolver;
  }

  public Delta getSourceDelta(ScanSource source) {
    return sourceDeltas.apply(source);
  }

  /**
   * Compiles {@code operator}, unless this program already has its delta with the same {@code
   * columns}.
   */
  Delta compileOnce(RelationalOperator operator, List<PlanColumn> columns) {
    Delta delta = compiledDeltas.get(operator);
    if (delta == null || !delta.columns().equals(columns)) {
      delta = operator.compileDelta(this, columns);
      compiledDeltas.put(operator, delta);
    }
    return delta;
  }

  DeltaBuffer createBuffer(Collection<PlanColumn> columns) {
    return createBuffer(columns, Map.of());
  }

  private DeltaBuffer createBuffer(
      Collection<PlanColumn> columns, Map<String, String> extraColumns) {
    String name = "delta$" + ++lastObjectNumber;
    StringBuilder fields = new StringBuilder(PlanColumn.formatDefinitions(columns));
    extraColumns.forEach(
        (field, type) -> fields.append(field).append(' ').append(type).append(", "));
    ddlStatements.add("CREATE TYPE %s.%s AS (%sw bigint)".formatted(schema, name, fields));
    buffers.add(new DeltaBuffer(name, columns, extraColumns.keySet()));
    return buffers.getLast();
  }

  /**
   * Materializes {@code delta} at this point of the program. {@code extraColumns} maps the names of
   * its additional columns to their types.
   */
  Delta materializeDelta(Delta delta, Map<String, String> extraColumns) {
    DeltaBuffer buffer = createBuffer(delta.columns(), extraColumns);
    buffer.assignDelta("", delta);
    return buffer.toDelta();
  }

  /**
   * Consolidates {@code delta} and materializes it at this point of the program, unless it is
   * already consolidated.
   */
  public Delta materializeConsolidated(Delta delta) {
    if (delta.consolidated()) {
      return delta;
    }
    DeltaBuffer buffer = createBuffer(delta.columns());
    buffer.assignDelta("", delta.consolidateWeights());
    return buffer.toDelta(true);
  }

  /**
   * Declares a state table and returns its name. If {@code updatedInPlace}, the initial load leaves
   * free space in each page. Postgres prunes a page whenever it is filled beyond its fillfactor, so
   * the fillfactor is raised after the load, and a page is then pruned once for several updates.
   */
  String declareTable(String namePrefix, String columns, boolean updatedInPlace) {
    String name = schema + "." + namePrefix + "$" + ++lastObjectNumber;
    ddlStatements.add(
        "CREATE TABLE %s (%s) WITH (fillfactor = %d)"
            .formatted(name, columns, updatedInPlace ? 75 : 100));
    if (updatedInPlace) {
      postLoadStatements.append("ALTER TABLE %s SET (fillfactor = 90);\n".formatted(name));
    }
    return name;
  }

  /**
   * Returns a WITH clause that names {@code rowsSql} as {@code c}. Column {@code place} of each row
   * is the ctid of its stored row, or NULL. The stored row is updated if {@code keepCondition} is
   * true for the row, aliased {@code d}, and otherwise deleted.
   */
  static String buildUpdateDeleteCte(
      String table, String rowsSql, String assignments, String keepCondition) {
    return """
    WITH c AS MATERIALIZED (%2$s),
      updated AS (UPDATE %1$s b SET %3$s FROM c d WHERE b.ctid = d.place AND %4$s),
      deleted AS (DELETE FROM %1$s WHERE ctid = ANY (ARRAY(SELECT place FROM c d WHERE NOT %4$s)))\
    """
        .formatted(table, rowsSql, assignments, keepCondition);
  }

  void declareIndex(String table, String specification) {
    ddlStatements.add("CREATE INDEX ON " + table + " " + specification);
  }

  /**
   * Returns the ORDER BY clause of an INSERT, or an empty string. Large deltas are inserted in key
   * order, so that adjacent keys share pages.
   */
  String buildClusteringClause(String columns) {
    return storage == DeltaStorage.TABLES ? " ORDER BY " + columns : "";
  }

  /** Adds {@code statement}, guarded so that it is skipped when {@code inputDelta} is empty. */
  public void addStatement(Delta inputDelta, String statement) {
    if (inputDelta.guards().isEmpty()) {
      return;
    }
    String guard = String.join(" OR ", new TreeSet<>(inputDelta.guards()));
    statements.append(
        "IF %s THEN\n  %s;\nEND IF;\n".formatted(dryRun ? "true" : guard, statement.strip()));
  }

  /** Returns the statements that create the state tables, their indexes and the buffer types. */
  public List<String> getDdlStatements() {
    return ddlStatements;
  }

  /** Returns the program as a PL/pgSQL block. */
  public String buildBlock() {
    String flagDeclarations = expandForEachBuffer("{v}_adds boolean; {v}_removes boolean");
    if (storage == DeltaStorage.ARRAYS) {
      return "DECLARE\n%s boolean := false;\n%s%sBEGIN\n%sEND;"
          .formatted(
              LOADING_FLAG,
              expandForEachBuffer("{v} {schema}.{v}[]"),
              flagDeclarations,
              statements);
    }
    return "DECLARE\n%sBEGIN\n%s%s%sIF %s THEN\n%sEND IF;\nEND;"
        .formatted(
            flagDeclarations,
            expandForEachBuffer("CREATE TEMP TABLE {v} OF {schema}.{v}"),
            statements,
            expandForEachBuffer("DROP TABLE pg_temp.{v}"),
            LOADING_FLAG,
            postLoadStatements);
  }

  private String expandForEachBuffer(String template) {
    return buffers.stream()
        .map(buffer -> buffer.expandTemplate(template) + ";\n")
        .collect(joining());
  }
}
