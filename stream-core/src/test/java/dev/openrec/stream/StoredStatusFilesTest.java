package dev.openrec.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.PartitionOffset;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Opens the status files that earlier releases wrote. Never rewrite a sample; add one for each new format. */
class StoredStatusFilesTest {
    @Test
    void format1Opens() {
        DataFolder data = new DataFolder(FileLocation.parse("src/test/samples/format-1"));
        Instant watermark = data.durableWatermark().orElseThrow();

        StreamStatus status = StreamStatus.read(data, watermark);

        assertThat(status.checkpoint().positions())
                .containsExactly(
                        new PartitionOffset(new KafkaPartition("event", 1), "EKxfvTxRTE2-miPAKRp0bA", 136_433));
        assertThat(status.checkpoint().rejectedInLastDay(watermark)).isEqualTo(2);
        assertThat(status.pause().reason()).isEqualTo("Cannot reach Redis");
    }
}
