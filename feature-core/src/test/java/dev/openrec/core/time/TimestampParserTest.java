package dev.openrec.core.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampParserTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "1571062800",
                "1571062800000",
                "1571062800.0",
                "1571062800,0",
                "1571062800000000",
                "1571062800000000999",
                "10/14/2019 2:20:0 PM",
                "Mon Oct 14 16:20:00 +0200 2019",
                "Mon Oct 14 14:20:00 UTC 2019",
                "14/Oct/2019:15:20:00 +0100",
                "2019-10-14T14:20:00Z",
                "2019-10-14 14:20:00 UTC",
                "2019-10-14T14:20",
                "2019-10-14T16:20:00.000+02:00",
                "2019-10-14 09:20:00 -0500",
                "2019-10-14 16:20:00+02",
                "2019-10-14T16:20+02:00[Europe/Paris]",
                "2019-10-14 16:20:00 Europe/Paris",
                "20191014T142000Z",
                "2019/10/14 14:20:00",
                "14.10.2019 14:20",
                "10/14/2019 2:20:00 PM",
                "Mon, 14 Oct 2019 14:20:00 GMT",
                "October 14, 2019 2:20 pm"
            })
    void everySpellingOfOneMomentGivesIt(String text) throws RejectionException {
        assertThat(TimestampParser.parse(text, null)).isEqualTo("2019-10-14T14:20:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "01/02/2019,day or the month",
        "14/10/19,two-digit year",
        "20191014142000,date or an epoch",
        "1.57106E+09,last digits",
        "2019-10-14 09:20 CST,zone",
        "2019-10-27 02:30 Europe/Paris,zone",
        "2019-02-30,not a real date",
        "2019-10-14 14:2,not epoch",
        "2019-10-14 1,not epoch",
        "soon,not epoch"
    })
    void whatWouldNeedAGuessIsRefusedWithItsCause(String text, String cause) {
        assertThatThrownBy(() -> TimestampParser.parse(text, null))
                .hasMessageContaining(text)
                .hasMessageContaining(cause);
    }

    @Test
    void aGivenOrderSettlesTheDayAndMonth() throws RejectionException {
        assertThat(TimestampParser.parse("01/02/2019", DayMonthOrder.DMY)).isEqualTo("2019-02-01T00:00:00Z");
        assertThat(TimestampParser.parse("01/02/2019 12:05 AM", DayMonthOrder.MDY))
                .isEqualTo("2019-01-02T00:05:00Z");
    }

    @ParameterizedTest
    @CsvSource({
        "2020-03-15 02,2020-03-15T02:00:00Z",
        "2020-03-15T02Z,2020-03-15T02:00:00Z",
        "3/15/2020 2 PM,2020-03-15T14:00:00Z",
        "12/19/2019 7:9:2 PM,2019-12-19T19:09:02Z",
        "2019-10-14 920,2019-10-14T09:20:00Z",
        "1571011200.5678,2019-10-14T00:00:00.567Z",
        "-157766400,1965-01-01T00:00:00Z",
        "-157766400000,1965-01-01T00:00:00Z"
    })
    void shortClocksFractionsAndTimesBefore1970AreRead(String text, String expected) throws RejectionException {
        assertThat(TimestampParser.parse(text, null)).isEqualTo(expected);
    }
}
