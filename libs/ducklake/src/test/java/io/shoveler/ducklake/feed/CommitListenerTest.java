package io.shoveler.ducklake.feed;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.stack.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitListenerTest {
  @AutoClose
  private static final LocalPostgres POSTGRES = LocalPostgres.start(Map.of("fsync", "off"));

  private long nowNanos;
  private final Ticker ticker =
      new Ticker() {
        @Override
        public long read() {
          return nowNanos;
        }
      };

  @ParameterizedTest
  @CsvSource({
    "LOCK_NOT_AVAILABLE, true",
    "CONNECTION_FAILURE, true",
    "READ_ONLY_SQL_TRANSACTION, true",
    "INSUFFICIENT_PRIVILEGE, false"
  })
  void retriesSetupOnlyAfterRetriableError(
      SqlState setupError, boolean expectedListening, @TempDir Path dataDirectory)
      throws InterruptedException {
    DatabaseSettings settings = new DatabaseSettings(POSTGRES.createDatabase(), null, null);
    try (PostgresConnection database = settings.connect()) {
      DuckLakeCatalog catalog =
          DuckLakeCatalog.openForWriting(
              database, LakeSettings.of("public", dataDirectory.toString()));
      database.executeVerbatim(
          """
          CREATE FUNCTION reject_ddl() RETURNS event_trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE SQLSTATE '%s'; END $$;
          CREATE EVENT TRIGGER reject_ddl ON ddl_command_start EXECUTE FUNCTION reject_ddl()\
          """
              .formatted(setupError.getCode()));
      try (CommitListener listener =
          new CommitListener(settings, catalog, true, Duration.ZERO, ticker)) {
        listener.awaitCommit(Duration.ZERO);
        assertThat(listener.isListening()).isFalse();

        database.execute("DROP EVENT TRIGGER reject_ddl");
        nowNanos += Duration.ofSeconds(9).toNanos();
        listener.awaitCommit(Duration.ZERO);
        assertThat(listener.isListening()).isFalse();

        nowNanos += Duration.ofSeconds(1).toNanos();
        listener.awaitCommit(Duration.ZERO);
        assertThat(listener.isListening()).isEqualTo(expectedListening);
      }
    }
  }
}
