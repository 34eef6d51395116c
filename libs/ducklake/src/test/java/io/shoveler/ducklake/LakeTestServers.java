package io.shoveler.ducklake;

import com.google.common.base.Suppliers;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.stack.LocalPostgres;
import java.util.function.Supplier;

/** The Postgres server that this module's tests share. */
final class LakeTestServers {
  private static final Supplier<LocalPostgres> POSTGRES = Suppliers.memoize(LocalPostgres::start);

  private LakeTestServers() {}

  static DatabaseSettings createDatabase() {
    return new DatabaseSettings(POSTGRES.get().createDatabase(), null, null);
  }
}
