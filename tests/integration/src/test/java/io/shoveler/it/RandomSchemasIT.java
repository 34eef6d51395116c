package io.shoveler.it;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests random tables under concurrent transactions, schema changes and table snapshots. */
final class RandomSchemasIT {
  private static final int TABLE_COUNT = 4;
  private static final int KEY_COUNT = 60;

  private record RandomColumn(String name, SampleValues.TypeSample sample) {}

  /** A table whose column list the workload sessions read while the test thread alters it. */
  private static final class RandomTable {
    final String name;
    volatile List<RandomColumn> columns = List.of();

    RandomTable(String name) {
      this.name = name;
    }
  }

  private int columnNameCounter;

  static LongStream provideSeeds() {
    return LongStream.rangeClosed(1, Long.getLong("shoveler.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("provideSeeds")
  void convergesUnderRandomSchemaChanges(long seed) {
    Random random = new Random(seed);
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(SampleValues.USER_TYPES_DDL);
      List<RandomTable> tables =
          IntStream.range(0, TABLE_COUNT)
              .mapToObj(tableIndex -> createRandomTable(pipeline, random, tableIndex))
              .toList();
      try (LoadGenerator load =
          new LoadGenerator(
              pipeline,
              seed,
              3,
              Duration.ofMillis(5),
              sessionRandom -> generateTransaction(sessionRandom, tables))) {
        load.awaitTransactions(100);
        pipeline
            .startSource("incremental.snapshot.chunk.size", "7")
            .startSinks(
                "batch.max.records",
                Integer.toString(5 + random.nextInt(200)),
                "history.tables",
                "t[01]");
        for (int step = 0; step < 30; step++) {
          applyRandomOperation(pipeline, random, pickRandom(random, tables));
          load.awaitTransactions(random.nextInt(60));
        }
      }
      tables.forEach(table -> pipeline.awaitTablesEqual(table.name));
      for (String table : List.of("t0", "t1")) {
        pipeline.awaitRows(
            "SELECT count(*) FROM public." + table + "_history WHERE _is_current",
            pipeline.queryTarget(TargetType.POSTGRES, "SELECT count(*) FROM " + table).getFirst());
      }
    }
  }

  private RandomTable createRandomTable(PipelineFixture pipeline, Random random, int tableIndex) {
    RandomTable table = new RandomTable("t" + tableIndex);
    table.columns =
        Stream.generate(() -> generateColumn(random)).limit(2 + random.nextInt(5)).toList();
    String primaryKeyClause =
        List.of(", PRIMARY KEY (id)", "", ", PRIMARY KEY (part, id)", ", PRIMARY KEY (id)")
            .get(tableIndex);
    pipeline.executeOnSource(
        "CREATE TABLE "
            + table.name
            + " (id int, part text DEFAULT 'p', doc text, "
            + table.columns.stream()
                .map(column -> column.name() + " " + column.sample().type())
                .collect(joining(", "))
            + primaryKeyClause
            + ")",
        "ALTER TABLE "
            + table.name
            + " ALTER doc SET STORAGE EXTERNAL"
            + (tableIndex % 2 == 1 ? ", REPLICA IDENTITY FULL" : ""));
    return table;
  }

  private static String generateTransaction(Random random, List<RandomTable> tables) {
    // Each transaction uses one table, so that a schema change cannot be part of a deadlock.
    RandomTable table = pickRandom(random, tables);
    return Stream.generate(() -> generateStatement(random, table))
        .limit(1 + random.nextInt(3))
        .collect(joining("; "));
  }

  private static String generateStatement(Random random, RandomTable table) {
    RandomColumn column = pickRandom(random, table.columns);
    String whereClause = " WHERE id = " + random.nextInt(KEY_COUNT);
    return switch (random.nextInt(8)) {
      case 0, 1, 2 ->
          "INSERT INTO %s (id, doc, %s) VALUES (%d, repeat(md5(random()::text), %d), %s) ON CONFLICT DO NOTHING"
              .formatted(
                  table.name,
                  column.name(),
                  random.nextInt(KEY_COUNT),
                  random.nextBoolean() ? 1 : 100,
                  generateLiteral(random, column));
      case 3, 4 ->
          "UPDATE "
              + table.name
              + " SET "
              + column.name()
              + " = "
              + generateLiteral(random, column)
              + whereClause;
      case 5 -> "UPDATE " + table.name + " SET id = " + random.nextInt(KEY_COUNT) + whereClause;
      case 6 ->
          "UPDATE " + table.name + " SET doc = repeat(md5(random()::text), 100)" + whereClause;
      default -> "DELETE FROM " + table.name + whereClause;
    };
  }

  private void applyRandomOperation(PipelineFixture pipeline, Random random, RandomTable table) {
    List<RandomColumn> columns = new ArrayList<>(table.columns);
    int columnIndex = random.nextInt(columns.size());
    RandomColumn oldColumn = columns.get(columnIndex);
    RandomColumn newColumn = generateColumn(random);
    String alterPrefix = "ALTER TABLE " + table.name + " ";
    String type = newColumn.sample().type();
    switch (random.nextInt(9)) {
      case 0, 1 -> {
        pipeline.executeOnSource(
            alterPrefix
                + "ADD "
                + newColumn.name()
                + " "
                + type
                + " DEFAULT "
                + generateLiteral(random, newColumn));
        columns.add(newColumn);
      }
      case 2 -> {
        pipeline.executeOnSource(
            alterPrefix
                + "ADD "
                + newColumn.name()
                + " "
                + type
                + " DEFAULT CASE WHEN random() < 0.5 THEN "
                + generateLiteral(random, newColumn)
                + "::"
                + type
                + " END");
        columns.add(newColumn);
      }
      case 3 -> {
        pipeline.executeOnSource(
            alterPrefix + "RENAME " + oldColumn.name() + " TO " + newColumn.name());
        columns.set(columnIndex, new RandomColumn(newColumn.name(), oldColumn.sample()));
      }
      case 4 -> {
        pipeline.executeOnSource(
            alterPrefix
                + "ALTER "
                + oldColumn.name()
                + " DROP DEFAULT, ALTER "
                + oldColumn.name()
                + " TYPE "
                + type
                + " USING CASE WHEN id % 2 = 0 THEN "
                + generateLiteral(random, newColumn)
                + "::"
                + type
                + " END");
        columns.set(columnIndex, new RandomColumn(oldColumn.name(), newColumn.sample()));
      }
      case 5 -> pipeline.executeOnSource(alterPrefix + "ALTER id TYPE bigint");
      case 6 ->
          pipeline.executeOnSource(
              random.nextBoolean()
                  ? "TRUNCATE " + table.name
                  : "SELECT pg_logical_emit_message(true, 'shoveler.copy', 'public."
                      + table.name
                      + "')");
      case 7 ->
          SharedStack.getConnectClient()
              .restartConnector(
                  random.nextBoolean()
                      ? pipeline.getSourceName()
                      : pipeline.getSinkName(
                          pickRandom(random, List.copyOf(pipeline.getTargetTypes()))));
      default -> {
        if (columns.size() > 1) {
          pipeline.executeOnSource(alterPrefix + "DROP " + columns.remove(columnIndex).name());
        }
      }
    }
    table.columns = columns;
  }

  private RandomColumn generateColumn(Random random) {
    // A session may still write values of a column's previous type. Exclude the types that would
    // accept them as an array with other dimensions or as NaN in a decimal, because the lake sink
    // correctly rejects those.
    return new RandomColumn(
        "c" + columnNameCounter++,
        pickRandom(
            random,
            SampleValues.ALL.stream()
                .filter(sample -> !sample.type().matches("regclass|nested_price|numeric\\(.*"))
                .toList()));
  }

  private static String generateLiteral(Random random, RandomColumn column) {
    return random.nextInt(6) == 0
        ? "NULL"
        : Sql.quoteLiteral(pickRandom(random, column.sample().values()));
  }

  private static <T> T pickRandom(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
