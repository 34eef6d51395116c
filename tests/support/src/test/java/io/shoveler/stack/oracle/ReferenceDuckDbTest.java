package io.shoveler.stack.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.stack.LocalPostgres;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReferenceDuckDbTest {
  @RequiresOracle
  @Test
  void createsLakeInFormatThatShovelerReads(@TempDir Path dataDirectory) {
    try (LocalPostgres postgres = LocalPostgres.start()) {
      String url = postgres.createDatabase("a lake's catalog");
      try (DuckDbClient duckDb =
          ReferenceDuckDb.attachLake(url, "meta", DuckLakeSql.buildDataPathOption(dataDirectory))) {
        duckDb.executeStatements("CREATE TABLE t AS SELECT 42 AS n");
      }
      try (DuckDbClient duckDb = ReferenceDuckDb.attachLake(url, "meta")) {
        assertThat(duckDb.queryLines("SELECT n FROM t")).containsExactly("42");
        assertThat(duckDb.queryLines("SELECT value FROM options() WHERE option_name = 'version'"))
            .containsExactly("1.0");
      }
    }
  }

  @Test
  void rejectsUndeclaredUsage() {
    assertThatThrownBy(() -> ReferenceDuckDb.attachLake("not a URL", "public"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("rejectsUndeclaredUsage", "@RequiresOracle");
  }
}
