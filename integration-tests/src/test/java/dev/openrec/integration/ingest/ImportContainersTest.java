package dev.openrec.integration.ingest;

import static dev.openrec.integration.support.InputFileBytes.compressed;
import static dev.openrec.integration.support.InputFileBytes.parquetClicks;
import static dev.openrec.integration.support.InputFileBytes.tar;
import static dev.openrec.integration.support.InputFileBytes.text;
import static dev.openrec.integration.support.InputFileBytes.write;
import static dev.openrec.integration.support.InputFileBytes.zip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.Digests;
import dev.openrec.ingest.input.InputSource;
import dev.openrec.ingest.input.InputUnpacker;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.TestJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers compressed files, archives and folders. */
class ImportContainersTest {
    private static final byte[] ROW = text("user,item,time\nu,i,1571062800\n");
    private static final byte[] OTHER_ROW = text("user,item,time\nv,i,1571062800\n");

    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "zstd", "bzip2", "xz"})
    void everyMemberOfACompressedFileIsReadAndATruncatedOneFails(String compression) throws IOException {
        byte[] whole = compressed(compression, ROW, OTHER_ROW);

        for (int length = compressed(compression, ROW).length + 1; length < whole.length; length += 7) {
            sandbox.importing(Arrays.copyOf(whole, length), "--dry-run").failed(1, "cannot read standard input");
        }
        sandbox.importing(whole, "").succeeded();

        assertThat(sandbox.importedValues("userId")).containsExactlyInAnyOrder("u", "v");
    }

    @Test
    void anArchivesFilesAreReadEachInItsOwnFormatAndUndoneTogether() throws IOException {
        byte[] junk = text("not a table");
        Path archive = write(
                sandbox.folder.resolve("logs.tar.xz"),
                compressed(
                        "xz",
                        tar(Map.of(
                                "./a.csv.gz",
                                compressed("gz", text("who.id,item,at\nu,i,1571062800\n")),
                                "./b.zip",
                                zip(Map.of(
                                        "b.parquet",
                                        parquetClicks(sandbox.folder, 1571062800, "v"),
                                        "__MACOSX/b.parquet",
                                        junk,
                                        "empty/",
                                        new byte[0])),
                                "./.DS_Store",
                                junk,
                                "./_SUCCESS",
                                junk))));

        assertThat(sandbox.run("import --columns user=who.id,time=at", archive)
                        .succeeded()
                        .err())
                .contains("logs.tar.xz!./b.zip!b.parquet: Parquet");
        assertThat(sandbox.importedValues("userId")).containsExactlyInAnyOrder("u", "v");
        sandbox.run("import --replace --type buy --columns user=who.id,time=at", archive)
                .succeeded();
        sandbox.run("import --undo", archive).succeeded();
        assertThat(sandbox.files("imports")).isEmpty();
    }

    @Test
    void aDamagedArchiveImportsNothing() throws IOException {
        byte[] tar = tar(Map.of("a", ROW, "b", OTHER_ROW));
        byte[] zip = zip(Map.of("a", ROW, "b", OTHER_ROW));
        byte[] flipped = zip.clone();
        flipped[new String(zip, ISO_8859_1).indexOf("PK\1\2") + 16] ^= 1;

        sandbox.importing(Arrays.copyOf(tar, 1024), "").failed(1, "it ends too early");
        sandbox.importing(ArrayUtils.addAll(tar, tar), "").failed(1, "more data follows");
        sandbox.importing(Arrays.copyOf(zip, zip.length / 3), "").failed(1, "truncated or damaged");
        sandbox.importing(flipped, "").failed(1, "standard input!a", "checksum");
        sandbox.importing(zip(Map.of("[Content_Types].xml", ROW)), "").failed(1, "spreadsheet", "CSV");
        sandbox.importing(zip(Map.of(".hidden", ROW)), "").failed(1, "without a visible file");
        assertThat(sandbox.files("hive")).isEmpty();
    }

    @Test
    void anArchiveThatExpandsWithoutBoundIsRefused() throws IOException {
        byte[] zeros = new byte[40 << 20];
        byte[] nested = ROW;
        for (int layer = 0; layer < 5; layer++) {
            nested = zip(Map.of("again.zip", nested));
        }

        sandbox.importing(compressed("zstd", zeros), "").failed(1, "over 500 times its size");
        sandbox.importing(zip(Map.of("zeros", zeros)), "").failed(1, "over 500 times its size");
        sandbox.importing(nested, "").failed(1, "over 4 layers");
    }

    @Test
    void aBombBehindOrdinaryRowsIsRefusedBeforeItsOwnRowsAreRead() throws IOException {
        String ordinary = new Random(1)
                .longs(20_000)
                .mapToObj(id -> id + ",i,1571062800\n")
                .collect(Collectors.joining());
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        frames.write(compressed("zstd", text(ordinary)));
        byte[] repeated = compressed("zstd", text("u,i,1571062800\n".repeat(1_000_000)));
        for (int frame = 0; frame < 20; frame++) {
            frames.write(repeated);
        }
        InputSource bomb = InputSource.named(
                write(sandbox.folder.resolve("rows.zst"), frames.toByteArray()).toString());

        try (InputUnpacker files = new InputUnpacker(bomb, InputStream.nullInputStream(), "Failed")) {
            assertThatThrownBy(() -> files.next().content().readNBytes(10 << 20))
                    .hasMessageContaining("over 500 times its size");
        }
    }

    @Test
    void aLogOfEqualRowsIsNoDecompressionBomb() throws IOException {
        String row = "u,i,1571062800," + "Mozilla/5.0 (X11; Linux x86_64) ".repeat(100) + "\n";

        JsonNode summary = sandbox.importing(
                        compressed("gz", text("user,item,time,agent\n" + row.repeat(11_000))), "--dry-run --json")
                .json();

        assertThat(summary.path("imported").asInt()).isEqualTo(11_000);
    }

    @Test
    void aFoldersFilesArePartsOfOneTableUnlessTheyOverlap() throws IOException {
        Path logs = sandbox.folder.resolve("logs");
        write(logs.resolve("part-0"), ROW);
        write(logs.resolve("deeper/part-1.gz"), compressed("gz", ROW));
        write(logs.resolve("_temporary/part-0"), ROW);
        write(logs.resolve(".part-0.crc"), text("crc"));

        assertThat(sandbox.run("import --dry-run --overlapping", logs)
                        .succeeded()
                        .out())
                .contains("counts once");
        sandbox.run("import", logs, logs).failed(2, "named twice");
        sandbox.run("import", logs, write(sandbox.folder.resolve("other"), ROW)).failed(1, "--parts");
        sandbox.run("import", logs).succeeded();

        assertThat(sandbox.importedValues("eventId")).hasSize(2).doesNotHaveDuplicates();
        sandbox.run("import --replace --scene web", logs).succeeded();
        sandbox.run("import --undo", logs).succeeded();
        assertThat(sandbox.files("imports")).isEmpty();
    }

    @Test
    void aFolderIsCheckedAgainstTheManifestInIt() throws IOException {
        Path logs = sandbox.folder.resolve("logs");
        write(logs.resolve("a.csv"), ROW);
        Path manifest = write(logs.resolve("SHA256SUMS"), text(Digests.sha256Of(ROW) + "  a.csv\n"));

        sandbox.run("import --manifest", manifest, logs).succeeded();

        write(logs.resolve("more/b.json"), OTHER_ROW);
        sandbox.run("import --manifest", manifest, logs).failed(1, "b.json is not listed");
    }

    @Test
    void partitionFoldersSupplyColumns() throws IOException {
        Path logs = sandbox.folder.resolve("logs");
        write(logs.resolve("scene=a%2Fb/type=buy/0.csv"), text("user,item,time\nu,i,1571062800\nu,i,never\n"));
        write(logs.resolve("scene=c/type=click/0.json"), text("{'userId':'u','itemId':'i','time':1571062800}"));
        write(
                logs.resolve("scene=__HIVE_DEFAULT_PARTITION__/type=view/0.csv"),
                text("user,item,time,type\nu,i,1571062800,own\n"));

        sandbox.run("import", logs).succeeded();

        assertThat(sandbox.importedValues("type")).containsExactlyInAnyOrder("buy", "click", "own");
        assertThat(sandbox.importedValues("scene")).containsExactlyInAnyOrder("a/b", "c", "default");
        assertThat(sandbox.run("rejected --print").succeeded().out())
                .isEqualTo(TestJson.quoted("user,item,time,'scene','type'\nu,i,never,'a/b','buy'\n"));
    }

    @Test
    void aPartitionThatFillsNoFieldChangesNoId() throws IOException {
        Path logs = sandbox.folder.resolve("logs");
        Path csv = write(logs.resolve("dt=1/0.csv"), ROW);
        Path json = write(logs.resolve("dt=1/0.json"), text("{'user':'v','item':'i','time':1571062800}"));

        sandbox.run("import", logs).succeeded();
        sandbox.run("import", csv, json).succeeded();

        assertThat(sandbox.importedValues("userId")).hasSize(2);
    }

    @Test
    void aFileWithoutAHeaderCanTakeAColumnFromItsFolder() throws IOException {
        write(sandbox.folder.resolve("logs/kind=buy/000000_0"), text("u\ti\t1571062800\nv\ti\t1571062800\n"));

        sandbox.run("import --columns user=1,item=2,time=3,type=kind", sandbox.folder.resolve("logs"))
                .succeeded();

        assertThat(sandbox.importedValues("type")).containsExactly("buy", "buy");
    }

    @Test
    void aDeltaTableIsRefusedBecauseItsFilesIncludeDeletedRows() throws IOException {
        write(sandbox.folder.resolve("table/_delta_log/0.json"), text("{}"));

        sandbox.run("import", sandbox.folder.resolve("table")).failed(1, "Delta Lake");
    }
}
