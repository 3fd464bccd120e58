package dev.openrec.integration.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModuleRulesTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.openrec");

    @Test
    void modulesBuildOnlyOnThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("core")
                .definedBy("dev.openrec.core..")
                .layer("stores")
                .definedBy("dev.openrec.stores..")
                .layer("stream")
                .definedBy("dev.openrec.stream..")
                .layer("flink")
                .definedBy("dev.openrec.flink..")
                .layer("rebuild")
                .definedBy("dev.openrec.rebuild..")
                .layer("backfill")
                .definedBy("dev.openrec.backfill..")
                .layer("catalog")
                .definedBy("dev.openrec.catalog..")
                .layer("datasets")
                .definedBy("dev.openrec.datasets..")
                .layer("recall")
                .definedBy("dev.openrec.recall..")
                .layer("cli")
                .definedBy("dev.openrec.cli..")
                .layer("testkit")
                .definedBy("dev.openrec.testkit..")
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .whereLayer("stores")
                .mayOnlyAccessLayers("core")
                .whereLayer("stream")
                .mayOnlyAccessLayers("core", "stores")
                .whereLayer("flink")
                .mayOnlyAccessLayers("core", "stores", "stream")
                .whereLayer("rebuild")
                .mayOnlyAccessLayers("core", "stores")
                .whereLayer("backfill")
                .mayOnlyAccessLayers("core", "stores", "rebuild")
                .whereLayer("catalog")
                .mayOnlyAccessLayers("core", "stores")
                .whereLayer("datasets")
                .mayOnlyAccessLayers("core", "stores", "rebuild", "backfill")
                .whereLayer("recall")
                .mayOnlyAccessLayers("core", "stores", "rebuild")
                .whereLayer("cli")
                .mayOnlyAccessLayers(
                        "core", "stores", "catalog", "stream", "flink", "rebuild", "backfill", "datasets", "recall")
                .whereLayer("testkit")
                .mayNotAccessAnyLayer()
                .ensureAllClassesAreContainedInArchitecture()
                .check(CODE);
    }

    @Test
    void theFeatureLibraryKnowsOnlyJacksonAndDoesNoIo() {
        classes()
                .that()
                .resideInAPackage("dev.openrec.core..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.openrec.core..", "java..", "com.fasterxml.jackson..", "org.jspecify..")
                .check(CODE);
        noClasses()
                .that()
                .resideInAPackage("dev.openrec.core..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(net\\..*|io\\.File.*|nio\\.file\\.(Files|Path)|nio\\.channels\\..*|time\\.Clock)")
                .check(CODE);
    }

    @ParameterizedTest
    @CsvSource({
        "org.apache.spark..,rebuild datasets recall",
        "org.apache.iceberg..,datasets",
        "org.apache.parquet..,stores",
        "org.apache.hadoop..,stores",
        "redis.clients..,stores",
        "org.apache.kafka..,stream",
        "org.rocksdb..,stream",
        "org.apache.flink..,flink",
        "io.micrometer..,stream",
        "java.sql..,catalog",
        "picocli..,cli"
    })
    void aLibraryStaysInItsModule(String library, String modules) {
        noClasses()
                .that()
                .resideOutsideOfPackages(Stream.of((modules + " testkit").split(" "))
                        .map(module -> "dev.openrec." + module + "..")
                        .toArray(String[]::new))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(CODE);
    }

    @Test
    void packagesFormNoCycles() {
        slices().matching("dev.openrec.(**)").should().beFreeOfCycles().check(CODE);
    }
}
