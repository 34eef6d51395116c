package io.shoveler.engine.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.core.Sql;
import java.util.function.Predicate;

/**
 * Derives identifiers that are valid in a target, changing the requested name only if necessary.
 */
public final class TargetNames {
  private TargetNames() {}

  /**
   * Returns {@code requestedName}, truncated if too long. If it is taken, appends {@code _}, {@code
   * _2}, and so on.
   */
  public static String findAvailableName(String requestedName, Predicate<String> isTaken) {
    for (int attempt = 0; ; attempt++) {
      String name =
          appendSuffix(requestedName, attempt == 0 ? "" : attempt == 1 ? "_" : "_" + attempt);
      if (!name.isEmpty() && !isTaken.test(name)) {
        return name;
      }
    }
  }

  /**
   * Appends {@code suffix}, truncating {@code baseName} so that the result is within Postgres's
   * identifier length limit.
   */
  public static String appendSuffix(String baseName, String suffix) {
    String sanitizedName = baseName.replace('\0', '_');
    int prefixLength = Math.min(sanitizedName.length(), Sql.MAX_NAME_BYTES);
    while ((sanitizedName.substring(0, prefixLength) + suffix).getBytes(UTF_8).length
            > Sql.MAX_NAME_BYTES
        || (prefixLength > 0
            && Character.isHighSurrogate(sanitizedName.charAt(prefixLength - 1)))) {
      prefixLength--;
    }
    return sanitizedName.substring(0, prefixLength) + suffix;
  }
}
