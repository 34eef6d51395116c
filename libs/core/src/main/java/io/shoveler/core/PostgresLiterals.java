package io.shoveler.core;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and formats the Postgres text representation of arrays, composites and ranges. */
public final class PostgresLiterals {
  private static final Pattern ELEMENT_NEEDS_QUOTES =
      Pattern.compile("(?i)^(null)?\\z|[{},\"\\\\\\s]");

  private static final Pattern FIELD_NEEDS_QUOTES = Pattern.compile("^\\z|[(),\"\\\\\\s]");

  private PostgresLiterals() {}

  /**
   * A parsed array.
   *
   * @param elements the elements of all dimensions, flattened in storage order
   * @param lengths the length of each dimension
   * @param lowerBounds the lower bound of each dimension
   */
  public record ArrayValue(
      List<@Nullable String> elements, List<Integer> lengths, List<Integer> lowerBounds) {
    /** Returns whether the array is empty, or has one dimension with a lower bound of 1. */
    public boolean isList() {
      return lengths.isEmpty() || lowerBounds.equals(List.of(1));
    }
  }

  public static ArrayValue parseArray(String text) {
    int start = text.indexOf('{');
    if (start < 0 || !text.endsWith("}")) {
      throw createInvalidArrayException();
    }
    int dimensions = 0;
    while (text.charAt(start + dimensions) == '{') {
      dimensions++;
    }
    List<@Nullable String> elements = new ArrayList<>();
    // The element count of the first subarray at each depth, innermost last.
    int[] elementCounts = new int[dimensions + 1];
    int depth = 0;
    for (int index = start; index < text.length(); ) {
      char c = text.charAt(index);
      if (c == '{' || c == ',') {
        depth += c == '{' ? 1 : 0;
        index++;
      } else if (c == '}') {
        if (--depth >= 0 && depth < dimensions && elementCounts[depth] == 0) {
          elementCounts[depth] = elements.size();
        }
        index++;
      } else {
        StringBuilder element = new StringBuilder();
        index = readItem(text, index, ",}", element);
        elements.add(c != '"' && "NULL".contentEquals(element) ? null : element.toString());
      }
    }
    elementCounts[dimensions] = 1;
    List<Integer> lengths = new ArrayList<>();
    List<Integer> lowerBounds = new ArrayList<>();
    List<String> bounds = Splitter.on('[').omitEmptyStrings().splitToList(text.substring(0, start));
    for (int i = 0; i < dimensions && !elements.isEmpty(); i++) {
      lengths.add(elementCounts[i] / Math.max(1, elementCounts[i + 1]));
      lowerBounds.add(i < bounds.size() ? parseLowerBound(bounds.get(i)) : 1);
    }
    return new ArrayValue(elements, lengths, lowerBounds);
  }

  /** Returns the Postgres text representation of a one-dimensional array. */
  public static String formatArray(List<@Nullable String> elements) {
    StringJoiner out = new StringJoiner(",", "{", "}");
    for (String element : elements) {
      if (element == null) {
        out.add("NULL");
      } else if (ELEMENT_NEEDS_QUOTES.matcher(element).find()) {
        out.add('"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
      } else {
        out.add(element);
      }
    }
    return out.toString();
  }

  /** Returns the Postgres text representation of a composite. */
  public static String formatFields(List<@Nullable String> fields) {
    StringJoiner out = new StringJoiner(",", "(", ")");
    for (String field : fields) {
      if (field != null && FIELD_NEEDS_QUOTES.matcher(field).find()) {
        out.add('"' + field.replace("\\", "\\\\").replace("\"", "\"\"") + '"');
      } else {
        out.add(field == null ? "" : field);
      }
    }
    return out.toString();
  }

  /** Parses the attributes of a composite, or the two bounds of a range. */
  public static List<@Nullable String> parseFields(String text) {
    List<@Nullable String> fields = new ArrayList<>();
    String content = text.substring(1, text.length() - 1);
    for (int index = 0; index <= content.length(); index++) {
      StringBuilder field = new StringBuilder();
      int start = index;
      index = readItem(content, index, ",", field);
      fields.add(index == start ? null : field.toString());
    }
    return fields;
  }

  /** Splits a multirange into its ranges. */
  static List<String> parseRanges(String text) {
    List<String> ranges = new ArrayList<>();
    for (int index = 1; index < text.length() - 1; ) {
      int end = readItem(text, index, ")]", new StringBuilder()) + 1;
      ranges.add(text.substring(index, end));
      index = end + 1;
    }
    return ranges;
  }

  private static int parseLowerBound(String bounds) {
    try {
      return Integer.parseInt(bounds, 0, bounds.indexOf(':'), 10);
    } catch (NumberFormatException | IndexOutOfBoundsException _) {
      throw createInvalidArrayException();
    }
  }

  private static BadDataException createInvalidArrayException() {
    return BadDataException.ofIncompatibleValue("the value is not a Postgres array");
  }

  /**
   * Appends the unquoted item at {@code start} to {@code out}, and returns the index of the first
   * unquoted character that is in {@code delimiters}.
   */
  private static int readItem(String text, int start, String delimiters, StringBuilder out) {
    boolean quoted = false;
    int index = start;
    for (;
        index < text.length() && (quoted || delimiters.indexOf(text.charAt(index)) < 0);
        index++) {
      char c = text.charAt(index);
      if (index + 1 < text.length()
          && (c == '\\' || (quoted && c == '"' && text.charAt(index + 1) == '"'))) {
        out.append(text.charAt(++index));
      } else if (c == '"') {
        quoted = !quoted;
      } else {
        out.append(c);
      }
    }
    return index;
  }
}
