package dev.openrec.ingest.delimited;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.DecimalMark;
import dev.openrec.core.message.RejectionException;
import org.junit.jupiter.api.Test;

class NumberCellParserTest {
    @Test
    void currencySignsAndThousandsSeparatorsAreDropped() throws RejectionException {
        assertThat(new NumberCellParser(null, ",").toPlainDecimal("$1,234.50")).isEqualTo("1234.50");
        assertThat(new NumberCellParser(null, ";").toPlainDecimal("1.234,50 €")).isEqualTo("1234.50");
        assertThat(new NumberCellParser(null, ",").toPlainDecimal("five")).isEqualTo("five");
    }

    @Test
    void anAmbiguousNumberNeedsADeclaredDecimalMark() throws RejectionException {
        assertThatThrownBy(() -> new NumberCellParser(null, ";").toPlainDecimal("1.234"))
                .isInstanceOfSatisfying(
                        RejectionException.class, e -> assertThat(e.detail()).contains("could be 1.234 or 1234"));
        assertThat(new NumberCellParser(DecimalMark.COMMA, ";").toPlainDecimal("1.234"))
                .isEqualTo("1234");
    }

    @Test
    void aLaterDecimalCommaFailsAFileWhoseEarlierNumberWasReadWithAPoint() throws RejectionException {
        NumberCellParser numbers = new NumberCellParser(null, "\t");
        assertThat(numbers.toPlainDecimal("1.234")).isEqualTo("1.234");

        assertThatThrownBy(() -> numbers.toPlainDecimal("4,5"))
                .hasMessageContaining("the earlier \"1.234\" is ambiguous");
    }
}
