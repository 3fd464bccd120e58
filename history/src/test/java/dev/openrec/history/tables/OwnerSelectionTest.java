package dev.openrec.history.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedFileFolder;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableEditor;
import dev.openrec.history.sorted.SortedTableReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerSelectionTest {
    private static final byte[] SECTION = {1};

    @Test
    void aRangeTouchesOnlyItsBucketsAndContinuesAtZero() {
        long percent = BucketHash.RANGE / 100;

        assertThat(new OwnerSelection.HashRange(30 * percent, percent).bucketsAmong(8).stream())
                .containsExactly(2);
        assertThat(new OwnerSelection.HashRange(BucketHash.RANGE - 1, percent).bucketsAmong(8).stream())
                .containsExactly(0, 7);
        assertThat(OwnerSelection.all().bucketsAmong(8).cardinality()).isEqualTo(8);
    }

    @Test
    void aScanReturnsTheSelectedOwnersEntriesHoweverManyItSkips(@TempDir Path folder) throws IOException {
        FileLocation root = FileLocation.of(folder.toFile());
        SortedTable table;
        try (SortedTableEditor editor = new SortedTableEditor(root, SortedTable.EMPTY, folder.toFile(), 1 << 24)) {
            for (int owner = 0; owner < 60; owner++) {
                for (int entry = 0; entry <= 10 * owner; entry++) {
                    editor.put(
                            new ByteWriter()
                                    .raw(SECTION)
                                    .text("u" + owner)
                                    .fixed(entry)
                                    .toBytes(),
                            SECTION);
                }
            }
            editor.put(new ByteWriter().tag(2).text("u7").toBytes(), SECTION);
            table = editor.finish(new SortedFileFolder(root, "tables"), "events");
        }

        try (SortedTableReader reader = new SortedTableReader(root, table)) {
            List<String> all = ownersIn(reader.scan(SECTION));
            for (OwnerSelection owners : List.of(
                    new OwnerSelection.HashRange(BucketHash.RANGE / 4 * 3, BucketHash.RANGE / 2),
                    new OwnerSelection.Listed(Set.of("u7", "u50", "u5", "absent")))) {
                assertThat(ownersIn(owners.scan(reader, SECTION)))
                        .isNotEmpty()
                        .hasSizeLessThan(all.size())
                        .isEqualTo(all.stream().filter(owners::contains).toList());
            }
        }
    }

    private static List<String> ownersIn(Iterator<SortedEntry> entries) {
        List<String> owners = new ArrayList<>();
        entries.forEachRemaining(entry -> owners.add(new ByteReader(entry.key(), SECTION.length).text()));
        return owners;
    }
}
