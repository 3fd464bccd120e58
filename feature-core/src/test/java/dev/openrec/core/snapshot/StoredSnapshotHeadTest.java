package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import java.util.Arrays;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class StoredSnapshotHeadTest {
    private static final String SHA = "f".repeat(64);
    private static final String HEAD = "{\"revision\":999999999999999999,\"eventsDigest\":\"fffffffffffffffe\","
            + "\"entityType\":\"session\",\"entityId\":\"\\\"\\u0001\\\\\",\"asOfTime\":99999999999,"
            + "\"sourceWatermark\":99999999999,\"catalogVersion\":2000000000,\"catalogSha256\":\"" + SHA
            + "\",\"exactUntil\":100000000000,\"features\":{";

    @Test
    void theLongestHeadFitsAndIsReadPastEscapesInTheId() {
        assertThat(HEAD.length())
                .isLessThanOrEqualTo(StoredSnapshotHead.maxBytesFor(new EntityRef(EntityKind.SESSION, "\"\u0001\\")));
        assertThat(StoredSnapshotHead.parse(HEAD.getBytes(UTF_8)))
                .contains(new StoredSnapshotHead(
                        -2,
                        99_999_999_999L,
                        99_999_999_999L,
                        new CatalogStamp(2_000_000_000, SHA),
                        OptionalLong.of(100_000_000_000L)));
    }

    @Test
    void aHeadThatIsCutShortOrHasNoDigestIsNotRead() {
        for (int length = 0; length < HEAD.length(); length++) {
            assertThat(StoredSnapshotHead.parse(Arrays.copyOf(HEAD.getBytes(UTF_8), length)))
                    .isEmpty();
        }
        assertThat(StoredSnapshotHead.parse(HEAD.replace("\"eventsDigest\":\"fffffffffffffffe\",", "")
                        .getBytes(UTF_8)))
                .isEmpty();
    }
}
