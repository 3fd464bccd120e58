package dev.openrec.integration.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryInputProvenance;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.ImportedFile;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportManifestTest {
    private Sandbox sandbox;
    private Path folder;
    private Path first;
    private Path second;
    private Path manifest;

    @BeforeEach
    void twoFilesAndTheirManifest(@TempDir Path root) throws Exception {
        sandbox = new Sandbox(root);
        folder = Files.createDirectory(root.resolve("publication"));
        first = Files.writeString(folder.resolve("a 1.csv"), "user,item,time\nu,i,1571062800\n");
        second = Files.writeString(folder.resolve("b\\2.csv"), "user,item,time\nv,i,1571062801\n");
        Files.writeString(folder.resolve("README.txt"), "Not listed, and of another type.");
        manifest = Files.writeString(folder.resolve("SHA256SUMS"), manifestText());
    }

    @Test
    void allOrSomeListedFilesAreImportedUnderTheirNamesInTheManifest() throws Exception {
        assertThat(importing(first).succeeded().err()).contains("Importing 1 of 2");
        assertThat(provenance().files()).extracting(ImportedFile::name).containsExactly("a 1.csv");

        importing().succeeded();
        sandbox.addHistory(
                "event/dt=2019-10-14/of-the-stream", List.of(TestMessages.event("e", "u", "i", "click", 100)));
        HistoryInputProvenance before = provenance();
        sandbox.run("history compact").succeeded();

        assertThat(before.sha256()).isEqualTo(sha256(manifest));
        assertThat(before.otherFiles()).isOne();
        assertThat(HistoryListing.list(
                                FileLocation.of(sandbox.data.resolve("hive").toFile()))
                        .files())
                .hasSize(1);
        assertThat(provenance()).isEqualTo(before);
    }

    @Test
    void provenanceOmitsARemovedImportAndADamagedImportRecord() throws Exception {
        sandbox.run("import", first).succeeded();
        FileUtils.deleteDirectory(sandbox.data.resolve("hive").toFile());
        sandbox.run("import", second).succeeded();
        Files.writeString(sandbox.data.resolve("imports/import-cut.jsonl"), "{\"format\":1}");

        assertThat(provenance())
                .isEqualTo(new HistoryInputProvenance(
                        List.of(new ImportedFile("b\\2.csv", sha256(second))), List.of(), 0));
    }

    @Test
    void provenanceOmitsAnUndoneImport() throws Exception {
        sandbox.run("import", first).succeeded();
        HistoryInputProvenance before = provenance();
        sandbox.run("import", second).succeeded();

        sandbox.run("import --undo", second).succeeded();

        assertThat(provenance()).isEqualTo(before);
    }

    @Test
    void provenanceOmitsAPartlyImportedFileUntilItsImportIsFinished() throws Exception {
        Files.writeString(first, "user,item,time\nu,i,1571062800\nu,i,1572062800\n");
        List<ImportedFile> file = List.of(new ImportedFile("a 1.csv", sha256(first)));
        sandbox.run("import", first).succeeded();
        Files.delete(sandbox.files("hive").get(1));

        assertThat(provenance()).isEqualTo(new HistoryInputProvenance(List.of(), file, 1));
        sandbox.run("import", first).succeeded();
        assertThat(provenance()).isEqualTo(new HistoryInputProvenance(file, List.of(), 0));
    }

    @Test
    void anUnlistedDayOrCompressedPartIsExtra() throws Exception {
        Path listed =
                Files.move(first, Files.createDirectory(folder.resolve("day9")).resolve("a.csv"));
        Files.writeString(manifest, sha256(listed) + "  day9/a.csv\n");
        Path unrelated = Files.move(
                second, Files.createDirectory(folder.resolve("notes")).resolve("b.csv"));
        importing().succeeded();

        Files.copy(unrelated, Files.createDirectory(folder.resolve("day10")).resolve("b.csv"));
        Files.copy(unrelated, listed.resolveSibling("c.csv.gz"));

        importing().failed(1, "day10/b.csv lies among", "c.csv.gz lies among");
    }

    @Test
    void manifestsInCommonDialectsAreRead() throws Exception {
        Files.delete(second);
        String hash = sha256(first);
        for (String saved : List.of(
                "\uFEFF# October\r\n\r\n" + hash.toUpperCase(Locale.ROOT) + " *./a 1.csv \t\r\n",
                "SHA256 (a 1.csv) = " + hash,
                hash + "  " + first + "\n" + "0".repeat(64) + "  SHA256SUMS\n")) {
            Files.writeString(manifest, saved);
            importing().succeeded();
        }
        manifest = Files.writeString(sandbox.folder.resolve("elsewhere.sha256"), hash + "  a 1.csv\n");
        importing(first).succeeded();

        assertThat(sandbox.history("event")).hasSize(1);
    }

    @Test
    void aMissingExtraRepeatedOrChangedFileStopsTheImportBeforeAnyRow() throws Exception {
        importing(first, first).failed(1, "repeated", "given twice");
        importing(first, Files.copy(first, sandbox.folder.resolve("other.csv")))
                .failed(1, "extra", "other.csv is not listed");
        Path copy = Files.copy(first, folder.resolve("c.csv"));
        importing(first).failed(1, "extra", "c.csv lies among");
        Files.writeString(manifest, manifestText() + sha256(copy) + "  c.csv\n");
        importing().failed(1, "c.csv is a copy of");
        Files.delete(copy);
        importing(first).failed(1, "missing", "c.csv");
        Files.writeString(manifest, manifestText() + sha256(first) + "  ./a 1.csv\n");
        importing().failed(1, "repeated", "lines 1 and 3");
        Files.writeString(manifest, manifestText());
        Files.writeString(second, "changed");
        assertThat(importing(first).failed(1, "changed", "2.csv").err()).doesNotContain("separated by");
        Files.writeString(manifest, "d41d8cd98f00b204e9800998ecf8427e  a 1.csv\n");
        importing().failed(1, "line 1 is not 64 hex digits");
        importing("-").failed(2, "standard input");
        sandbox.run("import").failed(2, "Name a FILE");

        assertThat(sandbox.data).doesNotExist();
    }

    private CommandResult importing(Object... files) {
        return sandbox.run(
                "import --manifest",
                Stream.concat(Stream.of(manifest), Stream.of(files)).toArray());
    }

    private HistoryInputProvenance provenance() throws IOException {
        DataFolder data = new DataFolder(FileLocation.of(sandbox.data.toFile()));
        return HistoryInputProvenance.of(data, HistoryListing.list(data.history()), ProgressListener.SILENT);
    }

    /** Returns the manifest's text. As in sha256sum, a line whose file name has a backslash begins with one. */
    private String manifestText() throws Exception {
        return sha256(first) + "  a 1.csv\n\\" + sha256(second) + "  b\\\\2.csv\n";
    }

    private static String sha256(Path file) throws Exception {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file)));
    }
}
