package dev.openrec.history.sorted;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.history.files.FileLocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares tables with a {@link TreeMap}. Keys and values are compared in hex, which keeps their unsigned order. */
class SortedTableTest {
    private static final HexFormat HEX = HexFormat.of();

    @TempDir
    File root;

    @Test
    void editsSpillsAndMergesGiveWhatATreeMapGives() throws IOException {
        Set<String> seen = new HashSet<>();
        for (int seed = 0; seed < 3; seed++) {
            Random random = new Random(seed);
            TreeMap<String, String> expected = new TreeMap<>();
            SortedTable table = SortedTable.EMPTY;
            for (int round = 0; round < 25; round++) {
                String context = "seed " + seed + ", round " + round;
                SortedTable before = table;
                Map<String, String> expectedBefore = new TreeMap<>(expected);

                SortedTable edited = edit(before, expected, round % 12 == 0 ? 1500 : 30, random);
                table = edited.mergedIfDue(0.5, folder(), "merged");

                if (!table.equals(edited)) {
                    seen.add(table.files().size() == 1 ? "base" : "deltas");
                }
                assertThat(table.files()).as(context).hasSizeLessThanOrEqualTo(6);
                assertReadsAs(table, expected, random, context);
                assertThat(scan(before, "")).as(context).isEqualTo(List.copyOf(expectedBefore.entrySet()));
            }
        }
        assertThat(seen).containsExactlyInAnyOrder("base", "deltas");
        assertThat(new File(root, "spills")).isEmptyDirectory();
    }

    @Test
    void removingEveryKeyLeavesNoFile() throws IOException {
        byte[] key = {1};
        SortedTable table = tableOf(List.of(new SortedEntry(key, key)))
                .withDelta(SortedFileWriter.write(
                        List.of(new SortedEntry(key, null)).iterator(), folder(), "delta"));

        assertThat(table.mergedIfDue(0.5, folder(), "merged")).isEqualTo(SortedTable.EMPTY);
    }

    @Test
    void keysOutOfOrderAreRefused() {
        List<SortedEntry> signedOrder =
                List.of(new SortedEntry(new byte[] {-1}, null), new SortedEntry(new byte[] {1}, null));

        assertThatThrownBy(() -> tableOf(signedOrder)).hasMessageContaining("not in order");
    }

    @Test
    void theSorterKeepsEqualKeysInOrderAcrossSpills() throws IOException {
        Random random = new Random(1);
        List<SortedEntry> entries = IntStream.range(0, 5000)
                .mapToObj(n -> new SortedEntry(randomKey(random, 2), ("entry " + n).getBytes(UTF_8)))
                .toList();

        try (SortedEntrySorter sorter = new SortedEntrySorter(root, 100_000)) {
            entries.forEach(sorter::add);

            assertThat(new File(root, "spills").list()).hasSizeGreaterThan(2);
            assertThat(inHex(sorter.sorted()))
                    .isEqualTo(inHex(entries.iterator()).stream()
                            .sorted(Map.Entry.comparingByKey())
                            .toList());
        }
        assertThat(new File(root, "spills")).isEmptyDirectory();
    }

    @Test
    void aReaderFindsAFlippedBitInAnyByteAndAnyTruncation() throws IOException {
        // The values compress well, so that a short file has several blocks.
        List<SortedEntry> entries = IntStream.range(0, 30)
                .mapToObj(n -> new SortedEntry(
                        new byte[] {(byte) n}, ("v" + n).repeat(400).getBytes(UTF_8)))
                .toList();
        SortedTable table = tableOf(entries);
        Path file = root.toPath().resolve(table.files().get(0).path());
        byte[] intact = Files.readAllBytes(file);

        for (int at = 0; at < intact.length; at++) {
            byte[] flipped = intact.clone();
            flipped[at] ^= (byte) (1 << (at % Byte.SIZE));
            Files.write(file, flipped);
            assertIsFoundDamaged(table, entries, "byte " + at);

            Files.write(file, Arrays.copyOf(intact, at));
            assertIsFoundDamaged(table, entries, "length " + at);
        }
        Files.delete(file);
        assertIsFoundDamaged(table, entries, "no file");
    }

    private void assertIsFoundDamaged(SortedTable table, List<SortedEntry> entries, String damage) {
        try (SortedTableReader reader = new SortedTableReader(folder().root(), table)) {
            Runnable lookUpAll = () ->
                    entries.forEach(entry -> assertThat(reader.get(entry.key())).isEqualTo(entry.value()));
            Runnable scanAll = () -> scan(table, "");
            Runnable verify = () -> table.files().get(0).verify(folder().root());
            for (Runnable read : List.of(lookUpAll, scanAll, verify)) {
                assertThatThrownBy(read::run, damage)
                        .isInstanceOf(DamagedFileException.class)
                        .hasMessageContaining(table.files().get(0).path());
            }
        }
    }

    /** The editor has so little memory that a large edit spills several times. */
    private SortedTable edit(SortedTable table, Map<String, String> expected, int changes, Random random)
            throws IOException {
        try (SortedTableEditor editor = new SortedTableEditor(folder().root(), table, root, 40_000)) {
            for (int change = 0; change < changes; change++) {
                byte[] key = randomKey(random, 6);
                assertThat(inHex(editor.get(key))).isEqualTo(expected.get(inHex(key)));
                if (random.nextInt(4) == 0) {
                    editor.remove(key);
                    expected.remove(inHex(key));
                } else {
                    byte[] value = new byte[changes > 100 && random.nextInt(300) == 0 ? 20_000 : random.nextInt(200)];
                    random.nextBytes(value);
                    editor.put(key, value);
                    expected.put(inHex(key), inHex(value));
                }
            }
            return editor.finish(folder(), "delta");
        }
    }

    private void assertReadsAs(
            SortedTable table, NavigableMap<String, String> expected, Random random, String context) {
        for (String prefix : List.of("", HEX.formatHex(randomKey(random, 3)))) {
            assertThat(scan(table, prefix))
                    .as(context)
                    .isEqualTo(List.copyOf(expected.subMap(prefix, prefix + "g").entrySet()));
        }
        try (SortedTableReader reader = new SortedTableReader(folder().root(), table)) {
            for (int lookup = 0; lookup < 100; lookup++) {
                byte[] key = randomKey(random, 6);
                assertThat(inHex(reader.get(key))).as(context).isEqualTo(expected.get(inHex(key)));
            }
        }
    }

    private List<Map.Entry<String, String>> scan(SortedTable table, String prefix) {
        try (SortedTableReader reader = new SortedTableReader(folder().root(), table)) {
            return inHex(reader.scan(HEX.parseHex(prefix)));
        }
    }

    private SortedTable tableOf(List<SortedEntry> entries) throws IOException {
        return SortedTable.EMPTY.withDelta(SortedFileWriter.write(entries.iterator(), folder(), "base"));
    }

    private SortedFileFolder folder() {
        return new SortedFileFolder(FileLocation.of(root), "tables");
    }

    /** Keys are often equal, or prefixes of one another, and their bytes lie where signed and unsigned order differ. */
    private static byte[] randomKey(Random random, int maxLength) {
        byte[] choices = {0, 1, 127, -128, -1};
        byte[] key = new byte[random.nextInt(maxLength + 1)];
        for (int at = 0; at < key.length; at++) {
            key[at] = choices[random.nextInt(choices.length)];
        }
        return key;
    }

    private static List<Map.Entry<String, String>> inHex(Iterator<SortedEntry> entries) {
        List<Map.Entry<String, String>> all = new ArrayList<>();
        entries.forEachRemaining(entry -> all.add(Map.entry(inHex(entry.key()), inHex(entry.presentValue()))));
        return all;
    }

    private static String inHex(byte[] bytes) {
        return bytes == null ? null : HEX.formatHex(bytes);
    }
}
