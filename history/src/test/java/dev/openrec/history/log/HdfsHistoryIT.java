package dev.openrec.history.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.FileLocation;
import dev.openrec.testkit.HdfsServer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HdfsHistoryIT {
    @Test
    void historyOnHdfsIsListedAndReadInSlices() throws IOException {
        List<String> lines = IntStream.range(0, 100).mapToObj(i -> "line " + i).toList();
        FileLocation history = FileLocation.parse(HdfsServer.shared().newFolder() + "/hive/");
        for (String name : List.of("part-1", ".part-2.inprogress.7")) {
            try (OutputStream out =
                    history.resolve("event/dt=2026-01-01/" + name).create()) {
                out.write(String.join("\n", lines).getBytes(UTF_8));
            }
        }

        assertThat(HistoryListingTest.readAll(HistoryListing.list(history), 100))
                .isEqualTo(lines);
    }
}
