package io.shoveler.stack;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs a parser on seeded random mutations of valid inputs, some of which are very long or deeply
 * nested.
 */
public final class MutationFuzzer {
  private static final int ITERATION_COUNT = Integer.getInteger("fuzz.rounds", 800);
  private static final long BASE_ALLOCATION_LIMIT_BYTES = 32 << 20;
  private static final long ALLOCATION_LIMIT_BYTES_PER_CHAR = 4000;
  private static final List<String> FRAGMENTS =
      List.of(
          "{",
          "}",
          "[",
          "]",
          "(",
          ")",
          "\"",
          "'",
          "\\",
          ",",
          ":",
          ".",
          "-",
          "+",
          " ",
          "\n",
          "\0",
          "$",
          "/*",
          "=",
          "0",
          "-1",
          "e",
          "1e999999999",
          "1e-999999999",
          "2147483647",
          "-2147483648",
          "99999999999999999999",
          "null",
          "true",
          "[]",
          "{}",
          "\"\"",
          "\u00ff\u00ff\u00ff\u00ff",
          "\u007f\u00ff\u00ff\u00f0",
          "\ud800",
          "\u0663");
  private static final Pattern TOKEN_PATTERN = Pattern.compile("\"[^\"]*+\"|[\\w.]++");
  private static final ThreadMXBean THREAD_MX_BEAN =
      (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final Random random = new Random(Long.getLong("fuzz.seed", 1));
  private final List<String> samples;

  private MutationFuzzer(List<String> samples) {
    this.samples = samples;
  }

  /**
   * Throws an AssertionError unless {@code parser} accepts all {@code samples}, and for each
   * mutation either accepts it or throws one of {@code expectedExceptions}, allocating memory in
   * proportion to the input length.
   */
  public static void run(
      List<String> samples,
      List<Class<? extends RuntimeException>> expectedExceptions,
      Consumer<String> parser) {
    samples.forEach(parser);
    MutationFuzzer fuzzer = new MutationFuzzer(samples);
    Map<String, String> failures = new TreeMap<>();
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      String input = fuzzer.generateInput(iteration % 200 == 0);
      long allocatedBytesBefore = THREAD_MX_BEAN.getCurrentThreadAllocatedBytes();
      try {
        parser.accept(input);
      } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
        if (!expectedExceptions.contains(e.getClass())) {
          failures.putIfAbsent(
              e.getClass().getName()
                  + " at "
                  + Stream.of(e.getStackTrace())
                      .filter(frame -> frame.getClassName().startsWith("io.shoveler"))
                      .findFirst()
                      .map(Object::toString)
                      .orElse("?"),
              abbreviateInput(input));
        }
      }
      long allocatedBytes = THREAD_MX_BEAN.getCurrentThreadAllocatedBytes() - allocatedBytesBefore;
      if (allocatedBytes
          > BASE_ALLOCATION_LIMIT_BYTES + ALLOCATION_LIMIT_BYTES_PER_CHAR * input.length()) {
        failures.putIfAbsent("Allocation limit exceeded", abbreviateInput(input));
      }
    }
    if (!failures.isEmpty()) {
      throw new AssertionError(
          "Fuzzing failures, each with an input that reproduces it: " + failures);
    }
  }

  private static String abbreviateInput(String input) {
    String collapsedInput = input.replaceAll("(?s)(.{1,12}?)\\1{20,}+", "<$1...>");
    return collapsedInput.substring(0, Math.min(collapsedInput.length(), 2000));
  }

  private String generateInput(boolean oversized) {
    String text = pickRandom(samples);
    for (int remainingEdits = 1 + random.nextInt(2); remainingEdits > 0; remainingEdits--) {
      text = mutateText(text);
    }
    if (!oversized) {
      return text;
    }
    int insertIndex = random.nextInt(text.length() + 1);
    String fragment =
        random.nextBoolean()
            ? pickRandom(FRAGMENTS)
            : text.substring(
                insertIndex, Math.min(text.length(), insertIndex + 1 + random.nextInt(8)));
    return text.substring(0, insertIndex)
        + fragment.repeat(100_000 / Math.max(1, fragment.length()))
        + text.substring(insertIndex);
  }

  private String mutateText(String text) {
    int startIndex = random.nextInt(text.length() + 1);
    int endIndex = Math.min(text.length(), startIndex + random.nextInt(4));
    String prefix = text.substring(0, startIndex);
    return switch (random.nextInt(8)) {
      case 0 -> prefix;
      case 1 -> prefix + text.substring(endIndex);
      case 2 -> prefix + (char) random.nextInt(256) + text.substring(endIndex);
      case 3 -> prefix + pickRandom(FRAGMENTS) + text.substring(endIndex);
      default -> {
        // Replacing a complete token keeps the syntax valid, which exercises the code after the
        // syntax checks.
        List<MatchResult> tokens = TOKEN_PATTERN.matcher(text).results().toList();
        List<String> sampleTokens =
            TOKEN_PATTERN.matcher(pickRandom(samples)).results().map(MatchResult::group).toList();
        if (tokens.isEmpty() || sampleTokens.isEmpty()) {
          yield prefix + pickRandom(samples);
        }
        var replacedToken = pickRandom(tokens);
        String fragment = pickRandom(FRAGMENTS);
        String replacement =
            random.nextBoolean()
                ? pickRandom(sampleTokens)
                : replacedToken.group().startsWith("\"") && random.nextBoolean()
                    ? '"' + fragment + '"'
                    : fragment;
        yield text.substring(0, replacedToken.start())
            + replacement
            + text.substring(replacedToken.end());
      }
    };
  }

  private <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
