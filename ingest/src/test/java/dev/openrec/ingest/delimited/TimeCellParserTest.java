package dev.openrec.ingest.delimited;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimeCellParserTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void aLabelsFractionOfASecondIsKeptToTheMillisecond() throws RejectionException {
        assertThat(TimeCellParser.readWithFraction("1571011200.5678", null, NOW))
                .isEqualTo(Instant.ofEpochMilli(1_571_011_200_567L));
    }

    @Test
    void truncatedEpochMillisecondsAreRejected() {
        assertThatThrownBy(() -> TimeCellParser.read("15710112000", null, NOW))
                .isInstanceOfSatisfying(
                        RejectionException.class, e -> assertThat(e.detail()).contains("centuries ahead"));
    }

    @Test
    void aShortLastTimeIsRejectedOnlyIfAllTimesAboveAreLonger() throws RejectionException {
        TimeCellParser.checkNotTruncated("2019-10-2", List.of("2019-10-1", "2019-10-20"));

        assertThatThrownBy(() -> TimeCellParser.checkNotTruncated("2019-10-2", List.of("2019-10-19", "2019-10-20")))
                .isInstanceOf(RejectionException.class);
    }
}
