package dev.openrec.ingest.field;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeCellParserTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");

    @Test
    void aFractionOfASecondIsKeptToTheMillisecond() throws RejectionException {
        assertThat(TimeCellParser.DEFAULT.read("1571011200.5678", NOW))
                .isEqualTo(Instant.ofEpochMilli(1_571_011_200_567L));
    }

    @Test
    void truncatedEpochMillisecondsAreRejected() {
        assertThatThrownBy(() -> TimeCellParser.DEFAULT.read("15710112000", NOW))
                .isInstanceOfSatisfying(
                        RejectionException.class, e -> assertThat(e.detail()).contains("centuries ahead"));
    }

    @Test
    void aShortLastTimeIsRejectedOnlyIfAllTimesAboveAreLonger() throws RejectionException {
        TimeCellParser.checkNotTruncated("2019-10-2", List.of("2019-10-1", "2019-10-20"));

        assertThatThrownBy(() -> TimeCellParser.checkNotTruncated("2019-10-2", List.of("2019-10-19", "2019-10-20")))
                .isInstanceOf(RejectionException.class);
    }

    @Test
    void aPatternReadsDigitsThatWouldOtherwiseBeAmbiguous() throws RejectionException {
        TimeCellParser hours = new TimeCellParser(null, new TimePattern("yyyyMMddHH"));

        assertThat(hours.read("2020031502", NOW)).isEqualTo("2020-03-15T02:00:00Z");
        assertThatThrownBy(() -> hours.read("2020023102", NOW)).hasMessageContaining("in the format \"yyyyMMddHH\"");
        assertThat(new TimeCellParser(null, new TimePattern("dd MMM yy h.mma XXX"))
                        .read("15 MAR 20 2.05pm +01:00", NOW))
                .isEqualTo("2020-03-15T13:05:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"YYYY-MM-dd", "yyyy-mm-dd", "yyyy-MM-dd hh:mm", "%Y-%m-%d", "HH:mm", "yyyy-MM-dd {"})
    void aPatternThatWouldLosePartOfTheTimeIsRefused(String pattern) {
        assertThatThrownBy(() -> new TimePattern(pattern)).hasMessageContaining("does not give a whole date and time");
    }

    @Test
    void onlyAnItemMayBeOlderThan1990() throws RejectionException {
        assertThat(TimeCellParser.DEFAULT.readOfItem("1937-12-21", NOW)).isEqualTo("1937-12-21T00:00:00Z");
        assertThatThrownBy(() -> TimeCellParser.DEFAULT.read("1937-12-21", NOW)).hasMessageContaining("before 1990");
        assertThatThrownBy(() -> TimeCellParser.DEFAULT.readOfItem("43752", NOW))
                .hasMessageContaining("day number");
    }
}
