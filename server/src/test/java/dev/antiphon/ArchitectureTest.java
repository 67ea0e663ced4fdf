package dev.antiphon;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains("test-classes"))
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.antiphon");

  @Test
  void mediaKnowsNoOtherModule() {
    classes()
        .that()
        .resideInAPackage("dev.antiphon.media..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.antiphon.media..",
            "java..",
            "org.jspecify..",
            "org.agrona..",
            "org.jctools..",
            "io.github.jaredmdobson.concentus..",
            "javazoom..")
        .check(PRODUCT);
  }
}
