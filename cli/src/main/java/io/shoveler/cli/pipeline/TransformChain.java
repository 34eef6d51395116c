package io.shoveler.cli.pipeline;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.shoveler.core.ShovelerException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;
import org.jspecify.annotations.Nullable;

/** Applies a connector's {@code transforms}, subject to their {@code predicates}. */
final class TransformChain<R extends ConnectRecord<R>> implements AutoCloseable {
  private record TransformStage<R extends ConnectRecord<R>>(
      Transformation<R> transform, @Nullable Predicate<R> predicate, boolean negate) {}

  private final Map<String, String> settings;
  private final List<TransformStage<R>> stages = new ArrayList<>();

  @SuppressWarnings("unchecked") // Plugins are generic in the record's type.
  TransformChain(Map<String, String> settings) {
    this.settings = settings;
    for (String alias :
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .split(settings.getOrDefault("transforms", ""))) {
      String prefix = "transforms." + alias + ".";
      String predicate = settings.get(prefix + "predicate");
      stages.add(
          new TransformStage<R>(
              createPlugin(prefix, Transformation.class),
              predicate == null
                  ? null
                  : createPlugin("predicates." + predicate + ".", Predicate.class),
              Boolean.parseBoolean(settings.get(prefix + "negate"))));
    }
  }

  /** Returns the transformed {@code record}, or null if a transform drops it. */
  @Nullable R applyTransforms(R record) {
    R result = record;
    for (int i = 0; i < stages.size() && result != null; i++) {
      TransformStage<R> stage = stages.get(i);
      if (stage.predicate() == null || stage.predicate().test(result) != stage.negate()) {
        result = stage.transform().apply(result);
      }
    }
    return result;
  }

  @Override
  public void close() {
    for (TransformStage<R> stage : stages) {
      stage.transform().close();
      if (stage.predicate() != null) {
        stage.predicate().close();
      }
    }
  }

  private <T extends Configurable> T createPlugin(String prefix, Class<T> pluginInterface) {
    String typeName = settings.getOrDefault(prefix + "type", "").strip();
    Map<String, String> pluginSettings = new HashMap<>();
    Maps.filterKeys(settings, key -> key.startsWith(prefix))
        .forEach((key, value) -> pluginSettings.put(key.substring(prefix.length()), value));
    try {
      T plugin =
          Utils.newInstance(
              ServiceLoader.load(pluginInterface).stream()
                  .map(ServiceLoader.Provider::type)
                  .filter(pluginClass -> pluginClass.getSimpleName().equals(typeName))
                  .map(Class::getName)
                  .findFirst()
                  .orElse(typeName),
              pluginInterface);
      plugin.configure(pluginSettings);
      return plugin;
    } catch (ClassNotFoundException | ClassCastException _) {
      throw new ShovelerException(
          "%stype is \"%s\", which is not a %s on the class path. Fix the name, or add its jar to CLASSPATH."
              .formatted(prefix, typeName, pluginInterface.getSimpleName()));
    } catch (KafkaException e) {
      throw new ShovelerException(prefix + "*: " + e.getMessage(), e);
    }
  }
}
