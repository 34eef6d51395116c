package io.shoveler.cli.config;

import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.sink.config.LakeSinkConfig;
import java.util.Map;

/** Opens the lake that a sink connector's settings specify. */
public record SinkLakeFactory(LakeSinkConfig config) {
  public static SinkLakeFactory of(Map<String, String> sinkSettings) {
    return new SinkLakeFactory(LakeSinkConfig.of(sinkSettings));
  }

  public LakeReader openReader() {
    return LakeReader.open(config.getDatabaseSettings(), config.getLakeSettings());
  }

  public Lake openLake() {
    return Lake.open(config.getDatabaseSettings(), config.getLakeSettings());
  }
}
