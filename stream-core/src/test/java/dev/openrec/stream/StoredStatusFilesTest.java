package dev.openrec.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.testkit.TestJson;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Opens the status files that earlier releases wrote. Never rewrite a sample; add one for each new format. */
class StoredStatusFilesTest {
    @Test
    void format1Opens() {
        DataFolder data = new DataFolder(FileLocation.parse("src/test/samples/format-1"));
        Instant watermark = data.durableWatermark().orElseThrow();

        StreamStatus status = StreamStatus.read(data, watermark);

        assertThat(status.checkpoint().offsets())
                .containsExactly(
                        new PartitionOffset(new KafkaPartition("event", 1), "EKxfvTxRTE2-miPAKRp0bA", 136_433));
        assertThat(status.checkpoint().rejectedInLastDay(watermark)).isEqualTo(2);
        assertThat(status.pause().reason()).isEqualTo("Cannot reach Redis");
    }

    @Test
    void aCheckpointIsWrittenWithTheFieldsOfFormat1() {
        byte[] stored = VersionedJsonDocuments.write(StreamOffsetCheckpoint.first(Instant.ofEpochMilli(5)));

        assertThat(stored)
                .asString(UTF_8)
                .isEqualTo(TestJson.quoted(
                        "{'format':1,'sequence':1,'atMillis':5,'publishing':false,'lag':0,'positions':[],"
                                + "'rejected':{},'rejectedByHour':{},'recordsByMinute':{},'problems':[]}"));
    }
}
