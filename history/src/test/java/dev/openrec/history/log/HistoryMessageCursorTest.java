package dev.openrec.history.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.Message;
import dev.openrec.history.files.FileLocation;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryMessageCursorTest {
    @TempDir
    Path folder;

    @Test
    void junkIsSkippedAndCountedWithTheFirstPlaceOfEachReason() throws IOException {
        write("a", click("e1"), "", "not json", click("e2"));
        write("b", "nor this", click("e3"));
        int messages = 0;

        try (HistoryMessageCursor cursor = open()) {
            while (cursor.next() != null) {
                messages++;
            }

            assertThat(messages).isEqualTo(3);
            assertThat(cursor.lines()).isEqualTo(5);
            assertThat(cursor.junk().byReason()).isEqualTo(Map.of("not-json", 2L));
            assertThat(cursor.junk().firstByReason().get("not-json")).startsWith("event/dt=2020-01-01/a line 3: ");
        }
    }

    @Test
    void aBoundedReadReturnsEvenIfItFindsOnlyJunk() throws IOException {
        write("a", "0123456789", "0123456789", "0123456789", click("e1"));
        List<Message> messages = new ArrayList<>();

        try (HistoryMessageCursor cursor = open()) {
            assertThat(cursor.readSome(15, messages::add)).isTrue();
            assertThat(cursor.lines()).isEqualTo(2);
            assertThat(messages).isEmpty();

            assertThat(cursor.readSome(1 << 20, messages::add)).isFalse();
            assertThat(messages).hasSize(1);
        }
    }

    @Test
    void unparsedLinesComeInBatchesThatCrossFiles() throws IOException {
        write("a", "1", "2");
        write("b", "3", "4");

        try (HistoryMessageCursor cursor = open()) {
            assertThat(cursor.nextUnparsed(3, 100)).hasSize(3);
            assertThat(cursor.isFinished()).isFalse();
            assertThat(cursor.nextUnparsed(3, 100)).hasSize(1);
            assertThat(cursor.isFinished()).isTrue();
        }
    }

    private HistoryMessageCursor open() {
        return new HistoryMessageCursor(
                HistoryListing.list(FileLocation.of(folder.toFile())).slices());
    }

    private void write(String name, String... lines) throws IOException {
        Files.write(
                Files.createDirectories(folder.resolve("event/dt=2020-01-01")).resolve(name), List.of(lines));
    }

    private static String click(String id) {
        return TestMessages.event(id, "u", "i", "click", 1_577_836_800);
    }
}
