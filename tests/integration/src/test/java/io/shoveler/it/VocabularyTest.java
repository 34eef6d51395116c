package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import io.shoveler.stack.ProjectPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Name;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Checks the names that all Java sources declare, including tests and local variables. */
class VocabularyTest {
  /** Each has a technical term, which CONTRIBUTING.md lists. */
  private static final Pattern EVERYDAY_WORDS =
      Pattern.compile(
          "anew|bags?|bury|culprits?|distrust|eventually|figures?|floods?|folders?|footprints?"
              + "|forgets?|halves|handovers?|judges?|landmarks?|lull|mend(s|ed)?|overtaken"
              + "|owe[sd]?|patience|place[sd]?|receipts?|refus(e[sd]?|als?)|remarks?|remedy"
              + "|reshape[sd]?|room|scratch|shapes?|spellings?|sweeps?|swept|tends?|unasked|upkeep"
              + "|want(s|ed)?");

  private static final Pattern WORD = Pattern.compile("[A-Z]+(?![a-z])|[A-Z]?[a-z]+");
  private static final Set<String> CONVENTIONAL_METHODS = Set.of("of", "from", "main");
  private static final List<Declaration> DECLARATIONS = new ArrayList<>();

  private record Declaration(String fileName, String name, Tree tree) {
    List<String> splitWords() {
      return WORD.matcher(name.replaceAll("[iI]nPlace", ""))
          .results()
          .map(MatchResult::group)
          .map(word -> word.toLowerCase(Locale.ROOT))
          .toList();
    }

    @Override
    public String toString() {
      return fileName + ": " + name;
    }
  }

  @BeforeAll
  static void parseSources() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (Stream<Path> paths = Files.walk(ProjectPaths.getRoot());
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      var sources =
          files.getJavaFileObjectsFromPaths(
              paths.filter(path -> path.toString().endsWith(".java")).toList());
      ((JavacTask) compiler.getTask(null, files, null, null, null, sources))
          .parse()
          .forEach(VocabularyTest::collectDeclarations);
    }
    assertThat(DECLARATIONS).extracting(Declaration::name).contains("ShovelerSinkTask");
  }

  @Test
  void usesNoEverydayWordInIdentifiers() {
    assertThat(DECLARATIONS)
        .filteredOn(declaration ->
            declaration.splitWords().stream().anyMatch(EVERYDAY_WORDS.asMatchPredicate()))
        .isEmpty();
  }

  @Test
  void givesEachClassAUniqueSimpleName() {
    assertThat(DECLARATIONS)
        .filteredOn(declaration -> declaration.tree() instanceof ClassTree)
        .extracting(Declaration::name)
        .doesNotHaveDuplicates();
  }

  @Test
  void limitsOneWordMethodsToOneFifth() {
    List<Declaration> methods =
        DECLARATIONS.stream()
            .filter(declaration ->
                declaration.tree() instanceof MethodTree method
                    && method.getReturnType() != null
                    && !method.getParameters().isEmpty()
                    && !method.getModifiers().toString().contains("@Override")
                    && !CONVENTIONAL_METHODS.contains(declaration.name()))
            .toList();
    assertThat(methods)
        .filteredOn(method -> method.splitWords().size() == 1)
        .hasSizeLessThanOrEqualTo(methods.size() / 5);
  }

  private static void collectDeclarations(CompilationUnitTree unit) {
    String fileName = Path.of(unit.getSourceFile().toUri()).getFileName().toString();
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        Name name =
            switch (tree) {
              case ClassTree type -> type.getSimpleName();
              case MethodTree method -> method.getName();
              case VariableTree variable -> variable.getName();
              case null, default -> null;
            };
        if (name != null && !name.isEmpty()) {
          DECLARATIONS.add(new Declaration(fileName, name.toString(), tree));
        }
        return super.scan(tree, null);
      }
    }.scan(unit, null);
  }
}
