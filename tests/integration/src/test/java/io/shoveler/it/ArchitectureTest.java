package io.shoveler.it;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.google.common.base.Splitter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Enforces the allowed dependencies between modules and packages. */
class ArchitectureTest {
  @ParameterizedTest(name = "{0} uses only [{1}]")
  @CsvSource({
    "core, ''",
    "ducklake, core",
    "engine, core ducklake",
    "streams, core ducklake engine",
    "connect, core ducklake",
    "transforms, core connect",
    "source, core ducklake connect",
    "sink, core ducklake engine streams connect",
    "stack, ''"
  })
  void restrictsModuleDependencies(String module, String allowedModules) {
    String[] allowedPackages = toPackagePatterns(module + " " + allowedModules);
    noClasses()
        .that()
        .resideInAnyPackage(toPackagePatterns(module))
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.shoveler..").and(resideOutsideOfPackages(allowedPackages)))
        .check(ProductionClasses.ALL);
  }

  @Test
  void forbidsKafkaInStorageModules() {
    noClasses()
        .that()
        .resideInAnyPackage(toPackagePatterns("core ducklake streams engine"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(ProductionClasses.ALL);
  }

  @Test
  void restrictsDebeziumToSourceAndCli() {
    noClasses()
        .that()
        .resideOutsideOfPackages(toPackagePatterns("source cli"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.debezium..")
        .check(ProductionClasses.ALL);
  }

  @Test
  void hasNoPackageCycle() {
    slices().matching("io.shoveler.(**)").should().beFreeOfCycles().check(ProductionClasses.ALL);
  }

  private static String[] toPackagePatterns(String modules) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToStream(modules)
        .map(module -> "io.shoveler." + module + "..")
        .toArray(String[]::new);
  }
}
