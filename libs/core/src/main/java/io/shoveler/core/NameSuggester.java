package io.shoveler.core;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * Suggests a valid name for a misspelled one. Edit distance distinguishes a typo from an unrelated
 * name.
 */
public final class NameSuggester {
  private static final LevenshteinDistance DISTANCE = LevenshteinDistance.getDefaultInstance();

  private NameSuggester() {}

  /**
   * Returns the valid name closest to {@code input} within an edit distance of 2, or of 1 for names
   * shorter than 8 characters.
   */
  public static Optional<String> findClosestName(String input, Collection<String> validNames) {
    String normalizedInput = input.strip().toLowerCase(Locale.ROOT).replace('_', '.');
    Function<String, Integer> distance =
        name -> DISTANCE.apply(normalizedInput, name.toLowerCase(Locale.ROOT).replace('_', '.'));
    return validNames.stream()
        .filter(name -> distance.apply(name) <= (name.length() < 8 ? 1 : 2))
        .min(Comparator.comparing(distance).thenComparing(Comparator.naturalOrder()));
  }

  /**
   * Returns a "Did you mean" sentence to append to an error message, or an empty string if no valid
   * name is close to {@code input}.
   */
  public static String formatSuggestion(String input, Collection<String> validNames) {
    return findClosestName(input, validNames).map(name -> " Did you mean " + name + "?").orElse("");
  }
}
