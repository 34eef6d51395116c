package io.shoveler.cli.config;

import io.shoveler.core.ShovelerException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/**
 * Resolves {@code ${env:NAME}}, {@code ${file:PATH:KEY}} and {@code ${directory:PATH:FILE}}
 * placeholders.
 */
final class PlaceholderResolver {
  private PlaceholderResolver() {}

  static Map<String, String> resolvePlaceholders(Map<String, String> settings, Path file) {
    Map<String, ConfigProvider> providers =
        Map.of(
            "env", new EnvVarConfigProvider(),
            "file", new FileConfigProvider(),
            "directory", new DirectoryConfigProvider());
    providers.values().forEach(provider -> provider.configure(Map.of("allowlist.pattern", ".*")));
    var transformer = new ConfigTransformer(providers);
    // Each placeholder is checked separately, because a resolved secret may itself match the
    // placeholder syntax.
    settings.forEach((key, value) ->
        ConfigTransformer.DEFAULT_PATTERN
            .matcher(value)
            .results()
            .map(MatchResult::group)
            .filter(placeholder -> !isResolvable(transformer, placeholder))
            .findFirst()
            .ifPresent(placeholder -> {
              throw new ShovelerException(
                  "%s: \"%s\" contains %s, which cannot be resolved. Define the value or fix its path. The supported providers are env, file and directory."
                      .formatted(file, key, placeholder));
            }));
    return transformer.transform(settings).data();
  }

  private static boolean isResolvable(ConfigTransformer transformer, String placeholder) {
    try {
      return !transformer.transform(Map.of("", placeholder)).data().containsValue(placeholder);
    } catch (ConfigException _) {
      return false;
    }
  }
}
