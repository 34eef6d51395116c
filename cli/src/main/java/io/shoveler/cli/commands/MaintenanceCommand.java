package io.shoveler.cli.commands;

import io.shoveler.cli.config.ConnectorFile;
import io.shoveler.cli.config.SinkLakeFactory;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.LakeTableStatus;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * Runs on demand the maintenance that a DuckLake sink runs in the background, and then prints each
 * table's storage.
 */
public abstract class MaintenanceCommand implements Runnable {
  @Parameters(paramLabel = "SINK.json", description = "The DuckLake sink connector's JSON file.")
  private Path sinkFile = Path.of("");

  @Command(name = "flush", description = "Moves a lake's inlined rows and deletes to Parquet.")
  public static final class FlushCommand extends MaintenanceCommand {
    @Override
    void runMaintenance(Lake lake) {
      lake.flushInlinedData();
    }
  }

  @Command(
      name = "maintain",
      description =
          "Flushes and compacts a lake, expires snapshots and deletes unreferenced files.")
  public static final class MaintainCommand extends MaintenanceCommand {
    @Override
    void runMaintenance(Lake lake) {
      lake.runFullMaintenance();
    }
  }

  abstract void runMaintenance(Lake lake);

  @Override
  public void run() {
    SinkLakeFactory lakeFactory = SinkLakeFactory.of(ConnectorFile.readResolved(sinkFile));
    String metadataSchema = lakeFactory.config().getLakeSettings().metadataSchema();
    try (PostgresConnection catalog = lakeFactory.config().getDatabaseSettings().connect()) {
      // Opening a lake for writing would create it.
      if (LakeTableStatus.readAll(catalog, metadataSchema).isEmpty()) {
        throw new ShovelerException(
            "The lake of "
                + sinkFile
                + " contains no Shoveler table. Check its connection.url and ducklake.metadata.schema.");
      }
      try (Lake lake = lakeFactory.openLake()) {
        runMaintenance(lake);
      }
      for (LakeTableStatus table : LakeTableStatus.readAll(catalog, metadataSchema)) {
        System.out.printf(
            "%s: inlined rows %,d, Parquet files %,d, bytes %,d%n",
            table.name(), table.inlinedRowCount(), table.fileCount(), table.fileBytes());
      }
    }
  }
}
