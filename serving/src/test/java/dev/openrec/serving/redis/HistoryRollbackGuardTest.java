package dev.openrec.serving.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.serving.redis.HistoryRollbackGuard.HistorySize;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryRollbackGuardTest {
    private static final HistorySize RECORDED = new HistorySize(1, 2, 10, 1000, 500);

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "the same history, 2, 10, 1000, 500, false",
        "fewer bytes, 2, 10, 999, 500, true",
        "byte order marks lost in compaction, 2, 1, 973, 500, false",
        "more lost than compaction explains, 2, 1, 972, 500, true",
        "records removed on purpose, 3, 5, 400, 500, false",
        "an earlier epoch with more bytes, 1, 20, 2000, 500, true",
        "a stream has read Kafka again since, 2, 5, 400, 501, false"
    })
    void aRollbackIsToldFromOtherChanges(
            String change, long epoch, long files, long bytes, long watermark, boolean isRollback) {
        assertThat(new HistorySize(1, epoch, files, bytes, watermark).isRollbackOf(RECORDED))
                .isEqualTo(isRollback);
    }
}
