package io.shoveler.cli.commands;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.StateSchema;
import java.util.function.Supplier;

/** Checks that the databases of a pipeline are usable, and reports which one is not. */
final class DatabaseChecks {
  private DatabaseChecks() {}

  /** Runs {@code connect}, and names {@code side} (source or target) in the error if it fails. */
  static <T> T connectTo(String side, Supplier<T> connect) {
    try {
      return connect.get();
    } catch (DatabaseException e) {
      throw new ShovelerException("Cannot use the " + side + "'s database: " + e.getMessage(), e);
    }
  }

  /** Rejects a {@code target} whose state schema was not installed by a sink of this release. */
  static void requireStateSchema(PostgresConnection target) {
    if (!StateSchema.isCurrent(target)) {
      throw new ShovelerException(
          "No sink of this release has run against the target's database. Start the sink, or check connection.url.");
    }
  }
}
