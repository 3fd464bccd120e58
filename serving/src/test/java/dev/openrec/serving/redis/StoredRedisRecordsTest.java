package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.VersionedJsonDocuments;
import org.junit.jupiter.api.Test;

/** The field names of the records in Redis are a stored format, and differ from some of the Java names. */
class StoredRedisRecordsTest {
    @Test
    void aCommitMarkerKeepsItsStoredForm() {
        String json =
                "{\"format\":1,\"revision\":7,\"complete\":true,\"settings\":\"s\",\"gate\":{\"round\":3,\"batchJob\":\"t\"}}";
        RedisCommitMarker marker =
                RedisCommitMarker.ofComplete(7, "s").withEpochGuard(new RedisCommitMarker.EpochGuard(3, "t"));

        assertThat(VersionedJsonDocuments.write(marker)).asString(UTF_8).isEqualTo(json);
        assertThat(RedisCommitMarker.STORED.parse(json.getBytes(UTF_8))).contains(marker);
    }

    @Test
    void aSubtaskMarkerAndAHistorySizeKeepTheirStoredForms() {
        assertThat(VersionedJsonDocuments.write(new SubtaskRedisWriter.SubtaskMarker(1, 7, 3, 2)))
                .asString(UTF_8)
                .isEqualTo("{\"format\":1,\"revision\":7,\"published\":3,\"lanes\":2}");
        assertThat(VersionedJsonDocuments.write(new HistoryRollbackGuard.HistorySize(1, 2, 3, 4, 5)))
                .asString(UTF_8)
                .isEqualTo("{\"format\":1,\"epoch\":2,\"files\":3,\"bytes\":4,\"markMillis\":5}");
    }

    @Test
    void aRecordOfALaterFormatCountsAsAbsent() {
        assertThat(RedisCommitMarker.STORED.parse("{\"format\":2,\"revision\":7}".getBytes(UTF_8)))
                .isEmpty();
    }
}
