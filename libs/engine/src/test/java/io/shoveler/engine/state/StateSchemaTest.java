package io.shoveler.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.LocalPostgres;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tests the installation and migration of the {@code shoveler} state schema. */
class StateSchemaTest {
  /** Lists every column, index, constraint, view, function and trigger of the schema. */
  private static final String SCHEMA_OBJECTS_QUERY =
      """
      SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attnotnull,
                       pg_get_expr(adbin, adrelid), pg_get_viewdef(c.oid), pg_get_indexdef(c.oid))
      FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
      LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      WHERE relnamespace = 'shoveler'::regnamespace
      UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
      WHERE connamespace = 'shoveler'::regnamespace
      UNION ALL SELECT concat_ws(' ', oid::regprocedure, prosrc, pg_get_function_sqlbody(oid))
      FROM pg_proc WHERE pronamespace = 'shoveler'::regnamespace
      UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal\
      """;

  private static LocalPostgres postgres;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start();
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @Test
  void migratesReleasedSchemaAndKeepsRows() throws IOException {
    try (PostgresConnection upgradedDatabase = createDatabase();
        PostgresConnection newDatabase = createDatabase()) {
      upgradedDatabase.executeVerbatim(
          Resources.toString(Resources.getResource(getClass(), "released-1.sql"), UTF_8));
      upgradedDatabase.executeVerbatim(
          """
          INSERT INTO shoveler.offsets VALUES ('sink', 'shop.public.orders', 0, NULL, 42, '{}');
          INSERT INTO shoveler.table_states (target, wanted_name, folded_name, table_schema, table_name, origin)
          VALUES ('postgres', 'o', 'o', 'public', 'orders',
                  '{"server":"shop","database":"shop","schema":"public","table":"orders"}');
          INSERT INTO shoveler.table_progress VALUES (1, 0,
            '{"low":"1-1-1","high":"1-2-2","floor":"0-0-0","pruned":"0-0-0","changedAt":1000000,"marks":{},"unordered":false,"copying":true,"waiting":false}')\
          """);
      assertThat(StateSchema.isInstalled(upgradedDatabase)).isTrue();
      assertThat(StateSchema.isCurrent(upgradedDatabase)).isFalse();

      StateSchema.installOrMigrate(upgradedDatabase);
      StateSchema.installOrMigrate(upgradedDatabase);
      StateSchema.installOrMigrate(newDatabase);

      assertThat(StateSchema.isCurrent(upgradedDatabase)).isTrue();
      assertThat(queryStrings(upgradedDatabase, SCHEMA_OBJECTS_QUERY))
          .containsExactlyInAnyOrderElementsOf(queryStrings(newDatabase, SCHEMA_OBJECTS_QUERY));
      assertThat(
              queryStrings(
                  upgradedDatabase, "SELECT table_name || ' ' || state FROM shoveler.tables"))
          .containsExactly("orders copying");
      KafkaPartition partition = new KafkaPartition("shop.public.orders", 0);
      assertThat(new OffsetStore("sink").acquirePartitions(upgradedDatabase, List.of(partition)))
          .containsEntry(partition, new StoredOffset(42L, "{}"));
    }
  }

  @Test
  void readsProgressOfFormatTwo() {
    try (PostgresConnection database = createDatabase()) {
      StateSchema.installOrMigrate(database);
      database.executeVerbatim(
"""
UPDATE shoveler.format SET version = 2;
INSERT INTO shoveler.table_states (target, folded_name, table_schema, table_name, origin) VALUES ('postgres', 'o', 'public', 'o', '{}');
INSERT INTO shoveler.table_progress VALUES (1, 0, '{"high":"1-2-2","resync":{"position":"1-2-0","time":7}}')\
""");
      assertThat(StateSchema.isCurrent(database)).isFalse();

      StateSchema.installOrMigrate(database);

      assertThat(StateSchema.isCurrent(database)).isTrue();
      TableProgress progress =
          Json.deserialize(
              queryStrings(database, "SELECT progress FROM shoveler.table_progress").getFirst(),
              TableProgress.class);
      assertThat(progress.getResyncRequest())
          .isEqualTo(new ResyncRequest(new Position(1, 2, 0), 7, null));
      assertThat(progress.hasMissedChanges()).isFalse();
    }
  }

  @Test
  void rejectsNewerFormat() {
    try (PostgresConnection database = createDatabase()) {
      StateSchema.installOrMigrate(database);
      database.execute("UPDATE shoveler.format SET version = 99");

      assertThatThrownBy(() -> StateSchema.installOrMigrate(database))
          .hasMessageContaining("format 99")
          .hasMessageContaining("Install the release that wrote it");
    }
  }

  private static PostgresConnection createDatabase() {
    return new DatabaseSettings(postgres.createDatabase(), null, null).connect();
  }

  private static List<String> queryStrings(PostgresConnection database, String query) {
    return database.queryRows(query, row -> row.getString(1));
  }
}
