package io.shoveler.sink;

import com.google.common.base.Ticker;
import io.shoveler.connect.events.EventParser;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.apply.EngineSettings;
import io.shoveler.engine.apply.MirrorObserver;
import io.shoveler.engine.status.ConnectorScope;
import io.shoveler.engine.target.Target;
import io.shoveler.sink.config.BatchLimits;
import io.shoveler.sink.config.SinkConfig;
import io.shoveler.sink.config.StreamTableSettings;
import io.shoveler.sink.metrics.SinkReport;
import io.shoveler.sink.offsets.DecodeContext;
import io.shoveler.streams.runtime.MirrorInputProvider;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;

/**
 * Creates the components that sink tasks and CLI commands need from the settings of a sink
 * connector.
 */
public final class SinkComponentFactory {
  private final ShovelerSinkConnector connector;
  private final Map<String, String> settings;
  private final SinkConfig config;

  SinkComponentFactory(ShovelerSinkConnector connector, Map<String, String> settings) {
    this.connector = connector;
    this.settings = settings;
    config = new SinkConfig(connector.config(), settings);
  }

  public String getConnectorName() {
    return config.getConnectorName();
  }

  public EngineSettings getEngineSettings() {
    return config.getEngineSettings();
  }

  public BatchLimits getBatchLimits() {
    return config.getBatchLimits();
  }

  public PostgresConnection openConnection() {
    return config.getDatabaseSettings().connect();
  }

  /** Creates the target, which the caller must close. */
  public Target createTarget() {
    return connector.createTarget(config);
  }

  public String getTargetId() {
    return createStreamInputs().getTargetId();
  }

  public MirrorInputProvider createStreamInputs() {
    return connector.createStreamInputs(config);
  }

  /** Returns the schema of the DuckLake catalog, or null if the target is not a lake. */
  public @Nullable String getLakeSchema() {
    return connector.getLakeSchema(config);
  }

  /**
   * Creates an apply worker that also maintains the configured stream tables. The caller must close
   * it.
   */
  public ApplyWorker createApplyWorker() {
    MirrorObserver streamObserver =
        new StreamTableSettings(settings)
            .createObserver(getConnectorName(), config.getDatabaseSettings(), createStreamInputs());
    return new ApplyWorker(
        getEngineSettings(),
        createTarget(),
        streamObserver,
        InstantSource.system(),
        Ticker.systemTicker());
  }

  public ConnectorScope createScope() {
    return new ConnectorScope(getEngineSettings(), getTopicFilter());
  }

  /** Returns empty until a task of this release has run against {@code database}. */
  public Optional<SinkReport> readReport(PostgresConnection database) {
    return SinkReport.readFrom(
        database, getConnectorName(), getTargetId(), createScope(), getLakeSchema());
  }

  public Predicate<String> getTopicFilter() {
    return config.getTopicFilter();
  }

  public DecodeContext createDecodeContext(boolean retainsRecords) {
    return new DecodeContext(
        getConnectorName(),
        new EventParser(config.getDecodeOptions(), false, InstantSource.system()),
        getTopicFilter(),
        config.isFirstRecordRequired(),
        retainsRecords);
  }

  ErrantRecordHandler createErrorHandler(@Nullable ErrantRecordReporter reporter) {
    return new ErrantRecordHandler(config.toleratesErrors(), reporter, config.getParkableTables());
  }
}
