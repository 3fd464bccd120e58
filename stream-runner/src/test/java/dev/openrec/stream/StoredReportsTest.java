package dev.openrec.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Position;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Opens a stream's files as releases wrote them. A sample is never rewritten; a new format adds one. */
class StoredReportsTest {
    @Test
    void format1Opens() {
        DataFolder data = new DataFolder(Location.parse("src/test/samples/format-1"));
        Instant mark = data.streamMark().orElseThrow();

        StreamStatus status = StreamStatus.read(data, mark);

        assertThat(status.checkpoint().positions())
                .containsExactly(new Position(new Partition("event", 1), "EKxfvTxRTE2-miPAKRp0bA", 136_433));
        assertThat(status.checkpoint().rejectedInLastDay(mark)).isEqualTo(2);
        assertThat(status.pause().reason()).isEqualTo("Cannot reach Redis");
    }
}
