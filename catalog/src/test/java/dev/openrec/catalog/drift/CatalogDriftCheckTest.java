package dev.openrec.catalog.drift;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.openrec.catalog.drift.CatalogDriftCheckResult.Outcome;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.testkit.TestCatalogBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogDriftCheckTest {
    @TempDir
    Path folder;

    @Test
    void checksThatWereNotRequestedAreSkipped() {
        CatalogDriftCheck.Report report = check(null);

        assertThat(report.outcome()).isEqualTo(Outcome.CLEAN);
        assertThat(report.results())
                .filteredOn(result -> result.outcome() == Outcome.SKIPPED)
                .extracting(CatalogDriftCheckResult::name)
                .containsExactly("copy", "redis", "data", "hive", "iceberg");
    }

    @Test
    void aCheckThatFailsDoesNotStopTheNext() throws IOException {
        CatalogDriftCheck.Report report =
                check(null, folder.resolve("absent.json"), Files.writeString(folder.resolve("list.json"), "[]"));

        assertThat(report.outcome()).isEqualTo(Outcome.FAILED);
        assertThat(report.results())
                .extracting(CatalogDriftCheckResult::outcome)
                .startsWith(Outcome.CLEAN, Outcome.FAILED, Outcome.DRIFT);
    }

    @Test
    void nothingIsComparedWithAnUnreadableCatalog() {
        CatalogDriftCheck.Report report = check(folder.resolve("absent.json"), folder.resolve("copy.json"));

        assertThat(report.stamp()).isNull();
        assertThat(report.results())
                .extracting(CatalogDriftCheckResult::outcome)
                .startsWith(Outcome.FAILED, Outcome.SKIPPED);
    }

    @Test
    void aReformattedCopyDiffersOnlyInFormatting() throws IOException {
        Path catalog = TestCatalogBuilder.asVersion(19).writeIn(folder);
        Path copy = Files.writeString(folder.resolve("copy.json"), Files.readString(catalog) + "\n");

        assertThat(check(catalog, copy).results().get(1).findings())
                .extracting(DriftFinding::kind)
                .containsExactly("formatting-only");
    }

    @Test
    void aCopyIsComparedFeatureByFeature() throws IOException {
        Path catalog = TestCatalogBuilder.asVersion(19).add("user.first", "").writeIn(folder);
        Path copy = TestCatalogBuilder.asVersion(19).add("user.second", "").writeIn(folder);

        assertThat(check(catalog, copy).results().get(1).findings())
                .extracting(DriftFinding::subject, DriftFinding::detail)
                .contains(tuple("user.first", "the copy lacks it"), tuple("user.second", "only the copy has it"));
    }

    @Test
    void aChangedCatalogMustHaveANewVersion() throws IOException {
        Path catalog = TestCatalogBuilder.asVersion(18).add("user.extra", "").writeIn(folder);

        assertThat(check(catalog).results().get(0).findings())
                .extracting(DriftFinding::kind, DriftFinding::remedy)
                .containsExactly(tuple("version-reused", "Set catalog_version to 19."));
    }

    private CatalogDriftCheck.Report check(Path catalog, Path... copies) {
        DataFolder data = new DataFolder(FileLocation.of(folder.resolve("data").toFile()));
        List<String> names = Stream.of(copies).map(Path::toString).toList();
        return new CatalogDriftCheck(data, Objects.toString(catalog, null), names, false, null, 1, null, () -> "", null)
                .run();
    }
}
