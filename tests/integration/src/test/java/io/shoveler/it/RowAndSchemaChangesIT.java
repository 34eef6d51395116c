package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tests row and schema changes through one shared pipeline with default settings. */
final class RowAndSchemaChangesIT {
  /** A SQL expression for 100 kB of incompressible text, which Postgres stores as a TOAST value. */
  static final String TOAST_VALUE_SQL =
      "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 3200))";

  private static PipelineFixture pipeline;

  @BeforeAll
  static void startPipeline() {
    pipeline = new PipelineFixture().startSource().startSinks();
  }

  @AfterAll
  static void stopPipeline() {
    pipeline.close();
  }

  /** Creates a table and waits for its snapshot to complete, so that later changes are streamed. */
  private static PipelineFixture createStreamingTable(
      String name, String columns, String... setupStatements) {
    pipeline
        .executeOnSource(
            "CREATE TABLE " + name + " (" + columns + ");" + String.join(";", setupStatements))
        .awaitTablesEqual(name);
    pipeline.awaitRows(
        TargetType.POSTGRES,
        "SELECT state FROM shoveler.tables WHERE table_name = " + Sql.quoteLiteral(name),
        "streaming");
    return pipeline;
  }

  private static long countSnapshotRecords(String table) {
    return TestTopicReader.readJsonValues(pipeline.getTopicName(table)).stream()
        .filter(value -> value.at("/payload/op").asText().equals("r"))
        .count();
  }

  @Test
  void preservesUnchangedToastValuesOnUpdate() {
    createStreamingTable(
            "toast",
            "id int PRIMARY KEY, v text, doc text, bin bytea, floats float8[], bits varbit, j jsonb")
        .executeOnSource(
            "INSERT INTO toast SELECT n, 'a', "
                + TOAST_VALUE_SQL
                + ", "
                + TOAST_VALUE_SQL
                + "::bytea, (SELECT array_agg(random()) FROM generate_series(1, 3000)), ('x' || "
                + TOAST_VALUE_SQL
                + ")::varbit, to_jsonb("
                + TOAST_VALUE_SQL
                + ") FROM generate_series(1, 12) n",
            "UPDATE toast SET v = 'b'")
        .awaitTablesEqual("toast")
        .executeOnSource(
            "UPDATE toast SET id = id + 100",
            "UPDATE toast SET id = id + 100",
            "UPDATE toast SET v = 'c'",
            "UPDATE toast SET id = id - 200 WHERE id < 207")
        .awaitTablesEqual("toast");
    assertThat(TestTopicReader.readJsonValues(pipeline.getTopicName("toast")))
        .extracting(value -> value.at("/payload/source/notes").asText())
        .anyMatch(
            notes -> notes.contains("\"unchanged\":[\"doc\",\"bin\",\"floats\",\"bits\",\"j\"]"));
  }

  @Test
  void preservesNullInColumnWithDefault() {
    createStreamingTable("defaults", "id int PRIMARY KEY, n int DEFAULT 7")
        .executeOnSource(
            "INSERT INTO defaults VALUES (1, NULL), (2, DEFAULT), (3, DEFAULT)",
            "UPDATE defaults SET n = NULL WHERE id = 2")
        .awaitRows("SELECT id, n FROM public.defaults ORDER BY id", "1|null", "2|null", "3|7");
  }

  @Test
  void filtersSpecialFloatsLikeSource() {
    createStreamingTable("floats", "id int PRIMARY KEY, f float8")
        .executeOnSource(
            "INSERT INTO floats VALUES (1, 'NaN'), (2, 'Infinity'), (3, '-Infinity'), (4, 1)")
        .awaitRows("SELECT id FROM public.floats WHERE f > 1 ORDER BY id", "1", "2");
  }

  @Test
  void altersColumnsWithoutSnapshot() {
    createStreamingTable("shapes", "id int PRIMARY KEY, v varchar(5), junk int NOT NULL")
        .executeOnSource(
            "INSERT INTO shapes SELECT n, 'v' || n, n FROM generate_series(1, 50) n",
            "ALTER TABLE shapes ADD c text NOT NULL DEFAULT 'fo''o', ADD at timestamptz DEFAULT now(), ADD tags int[] DEFAULT '{1,NULL}', ADD nothing date",
            "INSERT INTO shapes VALUES (51, 'x', 0, 'bar')",
            "ALTER TABLE shapes RENAME v TO w",
            "INSERT INTO shapes VALUES (52, 'y', 0)",
            "ALTER TABLE shapes ALTER c SET DEFAULT 'other', ALTER junk DROP NOT NULL",
            "INSERT INTO shapes (id) VALUES (53)")
        .awaitTablesEqual("shapes")
        .executeOnSource(
            "ALTER TABLE shapes ALTER w TYPE varchar(20)",
            "INSERT INTO shapes (id, w) VALUES (54, 'longer than five')")
        .awaitTablesEqual("shapes")
        .executeOnSource("ALTER TABLE shapes DROP junk", "UPDATE shapes SET w = 'z' WHERE id = 1")
        .awaitTablesEqual("shapes")
        .executeOnSource(
            "ALTER TABLE shapes RENAME w TO t; ALTER TABLE shapes RENAME c TO w; ALTER TABLE shapes RENAME t TO c")
        .awaitTablesEqual("shapes");
    assertThat(countSnapshotRecords("shapes"))
        .as("snapshot records sent only to announce a new schema")
        .isLessThan(10);
  }

  @Test
  void resnapshotsAfterTableRewrite() {
    createStreamingTable(
            "rewritten",
            "id int PRIMARY KEY, n int, t text",
            "INSERT INTO rewritten SELECT n, n, n FROM generate_series(1, 40) n")
        .executeOnSource(
            "ALTER TABLE rewritten ADD r text DEFAULT random()::text",
            "INSERT INTO rewritten VALUES (41, 41, 41)")
        .awaitTablesEqual("rewritten")
        .executeOnSource(
            "ALTER TABLE rewritten ALTER n TYPE bigint USING n * 10000000000, ALTER id TYPE bigint")
        .awaitTablesEqual("rewritten")
        .executeOnSource("ALTER TABLE rewritten ALTER r TYPE text USING upper(t || 'x')")
        .awaitTablesEqual("rewritten")
        .executeOnSource(
            "ALTER TABLE rewritten ALTER r DROP DEFAULT, ALTER r TYPE int USING length(r)",
            "UPDATE rewritten SET r = 0 WHERE id = 3")
        .awaitTablesEqual("rewritten")
        .executeOnSource(
            "ALTER TABLE rewritten DROP t; ALTER TABLE rewritten ADD t text DEFAULT 'new'; UPDATE rewritten SET t = 'newer' WHERE id = 5")
        .awaitTablesEqual("rewritten")
        .executeOnSource("ALTER TABLE rewritten ALTER id TYPE text")
        .awaitTablesEqual("rewritten")
        .executeOnSource(
            "ALTER TABLE rewritten DROP CONSTRAINT rewritten_pkey, ADD PRIMARY KEY (n); DELETE FROM rewritten WHERE id < '2'")
        .awaitTablesEqual("rewritten");
  }

  @Test
  void preservesIndexesGrantsAndViewsOnSchemaChange() {
    createStreamingTable(
        "viewed", "id int PRIMARY KEY, n int, old text", "INSERT INTO viewed VALUES (1, 2, 'x')");
    try (PostgresConnection target = pipeline.getTarget(TargetType.POSTGRES).openConnection()) {
      target.executeVerbatim(
          """
          CREATE ROLE analyst; CREATE INDEX by_n ON viewed (n); GRANT SELECT ON viewed TO analyst;
          CREATE VIEW doubled WITH (security_barrier) AS SELECT id, n * 2 AS n, old, '{"a": 1}'::jsonb ? 'a' AS has FROM viewed;
          CREATE MATERIALIZED VIEW above AS SELECT n FROM doubled; CREATE INDEX above_n ON above (n);
          GRANT SELECT (n) ON doubled TO analyst; COMMENT ON VIEW doubled IS 'kept'\
          """);
    }
    pipeline.executeOnSource(
        "ALTER TABLE viewed ALTER n TYPE bigint",
        "ALTER TABLE viewed DROP old",
        "INSERT INTO viewed VALUES (2, 5000000000)");
    pipeline.awaitRows(
        TargetType.POSTGRES,
        "SELECT * FROM doubled ORDER BY id",
        "1|4|null|t",
        "2|10000000000|null|t");
    assertThat(
            pipeline.queryTarget(
                TargetType.POSTGRES,
                "SELECT has_table_privilege('analyst', 'viewed', 'SELECT'), has_column_privilege('analyst', 'doubled', 'n', 'SELECT'), obj_description('doubled'::regclass), 'by_n'::regclass, 'above_n'::regclass"))
        .containsExactly("t|t|kept|by_n|above_n");
  }

  @Test
  void replicatesEnumAndCompositeTypeChanges() {
    pipeline.executeOnSource(
        "CREATE TYPE size AS ENUM ('s', 'l'); CREATE TYPE pair AS (a int, b text)");
    createStreamingTable(
            "typed",
            "id int PRIMARY KEY, s size, many size[], p pair",
            "INSERT INTO typed VALUES (1, 's', '{l}', '(1,x)')")
        .executeOnSource(
            "ALTER TYPE size ADD VALUE 'm' BEFORE 'l'",
            "INSERT INTO typed VALUES (2, 'm', '{m}', NULL)")
        .awaitTablesEqual("typed")
        .executeOnSource("ALTER TYPE size RENAME VALUE 's' TO 'small'")
        .awaitTablesEqual("typed")
        .executeOnSource(
            "ALTER TYPE pair ADD ATTRIBUTE c date",
            "INSERT INTO typed VALUES (3, 'l', NULL, '(1,x,2024-01-01)')")
        .awaitTablesEqual("typed");
  }

  @Test
  void evolvesSharedCompositeWithInFlightValues() {
    pipeline.executeOnSource("CREATE TYPE place AS (x int, note text, y int)");
    createStreamingTable(
        "here", "id int PRIMARY KEY, p place", "INSERT INTO here VALUES (1, '(1,a,2)')");
    createStreamingTable(
            "there",
            "id int PRIMARY KEY, many place[]",
            "INSERT INTO there VALUES (1, ARRAY['(1,a,2)'::place])")
        .awaitTablesEqual("here", "there")
        .executeOnSource(
            """
            INSERT INTO here VALUES (2, '(3,"b, c",4)'); INSERT INTO there SELECT id, ARRAY[p] FROM here WHERE id = 2;
            ALTER TYPE place ADD ATTRIBUTE z date; INSERT INTO here VALUES (3, '(5,d,6,2024-01-01)')\
            """)
        .awaitTablesEqual("here", "there")
        .executeOnSource(
            """
            INSERT INTO here VALUES (4, '(7,e,8,)'); INSERT INTO there SELECT id, ARRAY[p] FROM here WHERE id = 4;
            ALTER TYPE place DROP ATTRIBUTE note; INSERT INTO here VALUES (5, '(9,10,2024-01-02)')\
            """)
        .awaitTablesEqual("here", "there");
  }

  @Test
  void preservesDuplicateRowsInKeylessTable() {
    createStreamingTable(
            "bag",
            "a int, b text",
            "ALTER TABLE bag REPLICA IDENTITY FULL",
            "INSERT INTO bag VALUES (1, 'x'), (1, 'x'), (NULL, NULL)")
        .executeOnSource(
            "INSERT INTO bag VALUES (1, 'x'), (NULL, NULL), (2, " + TOAST_VALUE_SQL + ")",
            "DELETE FROM bag WHERE ctid = (SELECT min(ctid) FROM bag WHERE a = 1)",
            "UPDATE bag SET a = 3 WHERE a = 2")
        .awaitTablesEqual("bag")
        .executeOnSource(
            "ALTER TABLE bag ADD c int DEFAULT 5",
            "DELETE FROM bag WHERE ctid = (SELECT min(ctid) FROM bag WHERE a IS NULL)")
        .awaitTablesEqual("bag")
        .executeOnSource(
            "ALTER TABLE bag DROP b",
            "DELETE FROM bag WHERE ctid = (SELECT min(ctid) FROM bag WHERE a = 1)")
        .awaitTablesEqual("bag")
        .executeOnSource(
            "SELECT pg_logical_emit_message(true, 'shoveler.copy', 'public.bag')",
            "INSERT INTO bag VALUES (1, 5)",
            "UPDATE bag SET c = 6 WHERE a = 3")
        .awaitTablesEqual("bag");
  }

  @Test
  void swapsDeferrablePrimaryKeys() {
    createStreamingTable(
            "swapped",
            "id int PRIMARY KEY DEFERRABLE, v text",
            "ALTER TABLE swapped REPLICA IDENTITY FULL",
            "INSERT INTO swapped VALUES (1, 'A'), (2, 'B')")
        .executeOnSource("UPDATE swapped SET id = 3 - id")
        .awaitRows("SELECT id, v FROM public.swapped ORDER BY id", "1|B", "2|A");
  }

  @Test
  void identifiesRowsByReplicaIdentityIndex() {
    createStreamingTable(
            "indexed",
            "id int PRIMARY KEY, u int NOT NULL UNIQUE, v text",
            "ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_u_key",
            "INSERT INTO indexed VALUES (0, 0, 'z'), (1, 10, 'a'), (2, 20, 'b')")
        .executeOnSource(
            "DELETE FROM indexed WHERE id = 1", "UPDATE indexed SET id = 5 WHERE id = 2")
        .awaitRows("SELECT id, v FROM public.indexed ORDER BY id", "0|z", "5|b");
  }

  @Test
  void distinguishesCaseVariantAndLongKeys() {
    pipeline.executeOnSource("CREATE EXTENSION citext");
    createStreamingTable(
        "words",
        "k citext PRIMARY KEY, v int",
        "INSERT INTO words SELECT chr(64 + n), n FROM generate_series(1, 20) n");
    createStreamingTable(
            "long_keys",
            "k text PRIMARY KEY, v int",
            "INSERT INTO long_keys SELECT repeat('k', 9000) || n, n FROM generate_series(1, 4) n")
        .executeOnSource(
            "UPDATE words SET k = lower(k::text)",
            "DELETE FROM long_keys WHERE v = 1",
            "UPDATE long_keys SET v = 0 WHERE v = 2")
        .awaitTablesEqual("words", "long_keys");
  }

  @Test
  void replicatesPartitionChanges() {
    createStreamingTable(
            "parted",
            "id int, day int, v text, PRIMARY KEY (id, day)) PARTITION BY LIST (day",
            "CREATE TABLE parted_1 PARTITION OF parted FOR VALUES IN (1)",
            "CREATE TABLE parted_2 PARTITION OF parted FOR VALUES IN (2)",
            "INSERT INTO parted SELECT n, 1 + n % 2, 'v' FROM generate_series(1, 30) n")
        .executeOnSource(
            "UPDATE parted SET day = 3 - day WHERE id < 5",
            "CREATE TABLE parted_3 PARTITION OF parted FOR VALUES IN (3)",
            "INSERT INTO parted VALUES (50, 3, 'new')",
            "ALTER TABLE parted ADD c int DEFAULT 4")
        .awaitTablesEqual("parted");
    assertThat(countSnapshotRecords("parted"))
        .as("a new empty partition requires no snapshot")
        .isLessThan(40);
    pipeline
        .executeOnSource(
            "CREATE TABLE parted_4 (LIKE parted INCLUDING ALL); INSERT INTO parted_4 VALUES (60, 4, 'loaded', 0); ALTER TABLE parted ATTACH PARTITION parted_4 FOR VALUES IN (4)")
        .awaitTablesEqual("parted")
        .executeOnSource("TRUNCATE parted_1")
        .awaitTablesEqual("parted")
        .executeOnSource("DROP TABLE parted_2")
        .awaitTablesEqual("parted");
  }

  @Test
  void replicatesGeneratedColumns() {
    createStreamingTable(
            "generated",
            "id int PRIMARY KEY, doc text, n int, stored int GENERATED ALWAYS AS (n * 2) STORED, virtual int GENERATED ALWAYS AS (n + length(doc)) VIRTUAL",
            "INSERT INTO generated VALUES (1, 'abc', 1)")
        .executeOnSource(
            "INSERT INTO generated VALUES (2, " + TOAST_VALUE_SQL + ", 2)",
            "UPDATE generated SET n = n + 10",
            "DELETE FROM generated WHERE id = 1")
        .awaitRows("SELECT id, stored, virtual FROM public.generated", "2|24|102412");
  }

  @Test
  void reinsertsKeyWithinTransaction() {
    createStreamingTable("again", "id int PRIMARY KEY, v text")
        .executeOnSource(
            "INSERT INTO again VALUES (1, 'x'); DELETE FROM again; INSERT INTO again VALUES (1, 'y')")
        .awaitRows("SELECT id, v FROM public.again", "1|y");
  }

  @Test
  void replicatesLateCommittingTransaction() {
    createStreamingTable("late", "id int PRIMARY KEY");
    try (PostgresConnection longTransaction = pipeline.openSource()) {
      longTransaction.executeVerbatim("BEGIN; INSERT INTO late VALUES (1)");
      pipeline
          .executeOnSource("INSERT INTO late VALUES (2)")
          .awaitRows("SELECT id FROM public.late", "2");
      longTransaction.execute("COMMIT");
    }
    pipeline.awaitRows("SELECT id FROM public.late ORDER BY id", "1", "2");
  }

  @Test
  void removesOldRowsOnTruncateAndRecreate() {
    createStreamingTable("emptied", "id int PRIMARY KEY, v text")
        .executeOnSource(
            "INSERT INTO emptied SELECT generate_series(1, 100)",
            "TRUNCATE emptied",
            "INSERT INTO emptied SELECT generate_series(101, 110)")
        .awaitTablesEqual("emptied")
        .executeOnSource(
            "DROP TABLE emptied; CREATE TABLE emptied (w date, id int PRIMARY KEY); INSERT INTO emptied VALUES ('2024-01-01', 105), (NULL, 7)")
        .awaitTablesEqual("emptied");
  }

  @Test
  void snapshotsNewTableWithoutReplicaIdentity() {
    createStreamingTable("loose", "n int", "INSERT INTO loose VALUES (1), (1), (2)")
        .executeOnSource("UPDATE loose SET n = 3 WHERE n = 2", "SELECT pg_stat_force_next_flush()")
        .awaitTablesEqual("loose")
        .executeOnSource(
            "ALTER TABLE loose ADD id serial PRIMARY KEY", "DELETE FROM loose WHERE id = 1")
        .awaitTablesEqual("loose");
  }

  @Test
  void preservesSpecialCharactersInIdentifiers() {
    List<TableName> tables =
        List.of(
            new TableName("Sales, \"EU\" ü", "Order.Line's: 1?"),
            new TableName("public", "../../up/x"),
            new TableName("public", "select"),
            new TableName("public", "é".repeat(31) + "x"),
            new TableName("public", "表一"),
            new TableName("public", "表二"),
            new TableName("main", "t; DROP TABLE x; --"));
    pipeline.executeOnSource("CREATE SCHEMA \"Sales, \"\"EU\"\" ü\"; CREATE SCHEMA main");
    for (TableName table : tables) {
      pipeline.executeOnSource(
          "CREATE TABLE "
              + table.toSql()
              + " (\"select\" int PRIMARY KEY, \"q\"\"uote\" text, \"it's.a,b?\" text, \"数量\" int, row_id int, snapshot_id int, \""
              + "c".repeat(63)
              + "\" int)",
          "INSERT INTO "
              + table.toSql()
              + " VALUES (1, "
              + Sql.quoteLiteral(table.name())
              + ", '?', 2, 3, 4, 5), (2, '', '', 0, 0, 0, 0)");
    }
    Runnable awaitAllTablesEqual =
        () ->
            tables.forEach(table ->
                pipeline
                    .getTargetTypes()
                    .forEach(targetType -> pipeline.awaitTablesEqual(targetType, table)));
    awaitAllTablesEqual.run();
    tables.forEach(table ->
        pipeline.executeOnSource(
            "UPDATE "
                + table.toSql()
                + " SET row_id = 9 WHERE \"select\" = 1; DELETE FROM "
                + table.toSql()
                + " WHERE \"select\" = 2"));
    awaitAllTablesEqual.run();
  }

  @Test
  void addsSuffixToCollidingNames() {
    pipeline.executeOnSource(
        "CREATE TABLE twin (id int PRIMARY KEY, a int, \"A\" int, _position int); INSERT INTO twin VALUES (1, 2, 3, 4)");
    pipeline.awaitRows("SELECT a, _position_ FROM public.twin", "2|4");
    pipeline.executeOnSource(
        "CREATE TABLE \"Twin\" (id int PRIMARY KEY); INSERT INTO \"Twin\" VALUES (7)");
    pipeline.awaitRows(TargetType.POSTGRES, "SELECT t.\"A\", u.id FROM twin t, \"Twin\" u", "3|7");
    pipeline.awaitRows(
        TargetType.LAKE, "SELECT t.A_, u.id FROM public.twin t, public.Twin_ u", "3|7");
  }
}
