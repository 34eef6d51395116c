package io.shoveler.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.TableName;
import io.shoveler.streams.RandomQueryGenerator.NumericDomain;
import io.shoveler.streams.compiler.RefreshMode;
import java.time.Duration;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests random queries against random changes, for varying splits into batches and refreshes. */
class RandomQueryTest {
  private static final int QUERY_COUNT = 10;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void maintainsRandomQueries(int seed) {
    runWithSeed(seed);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("generateSeeds")
  void maintainsRandomQueriesForManySeeds(int seed) {
    runWithSeed(seed);
  }

  static IntStream generateSeeds() {
    return IntStream.range(5, 5 + Integer.getInteger("seeds", 100));
  }

  private static void runWithSeed(int seed) {
    Random random = new Random(seed);
    NumericDomain domain = seed % 2 == 0 ? NumericDomain.DECIMALS : NumericDomain.INTEGERS;
    RandomQueryGenerator generator = new RandomQueryGenerator(random, domain);
    String columns = "x %1$s, y %1$s, z %1$s".formatted(domain.type);
    try (StreamTableFixture fixture = new StreamTableFixture()) {
      fixture.createTable("r", "id serial PRIMARY KEY, " + columns);
      fixture.createTable("s", columns + ", id serial PRIMARY KEY");
      fixture.createTable("u", columns);
      Supplier<String[]> statements =
          () ->
              Stream.generate(generator::generateDml)
                  .limit(1 + random.nextInt(5))
                  .toArray(String[]::new);
      for (int i = 0; i < seed % 3 * 4; i++) {
        fixture.commitStatements(statements.get());
      }
      for (int i = 0; i < QUERY_COUNT; i++) {
        Duration schedule = Duration.ofHours(i % 2);
        fixture.createStream(
            "q" + i, generator.generateQuery(i % 3), schedule, RefreshMode.DIFFERENTIAL);
        fixture.assertMatchesQuery("q" + i);
      }
      for (int iteration = 0; iteration < 24; iteration++) {
        fixture.commitStatements(statements.get());
        for (int i = 0; i < QUERY_COUNT; i++) {
          if (i % 2 == 0) {
            fixture.assertMatchesQuery("q" + i);
          } else if (random.nextInt(3) == 0) {
            fixture.manager.refreshStream(new TableName("public", "q" + i), false);
            fixture.assertMatchesQuery("q" + i);
          }
        }
      }
      assertThat(fixture.queryFirstColumn("SELECT DISTINCT mode FROM shoveler.refresh_history"))
          .containsExactlyInAnyOrder("LOAD", "DIFFERENTIAL");
    }
  }
}
