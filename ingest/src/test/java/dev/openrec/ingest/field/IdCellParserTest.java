package dev.openrec.ingest.field;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.message.RejectionException;
import org.junit.jupiter.api.Test;

class IdCellParserTest {
    @Test
    void nullWordsMatchOnlyInTheirExactCase() throws RejectionException {
        assertThat(IdCellParser.DEFAULT.read("NaN")).isNull();
        assertThat(IdCellParser.DEFAULT.read("Nan")).isEqualTo("Nan");
    }

    @Test
    void anIdThatWasExportedAsAFloatIsRestoredUnlessItLostDigits() throws RejectionException {
        assertThat(IdCellParser.DEFAULT.read("42.0")).isEqualTo("42");
        assertThatThrownBy(() -> IdCellParser.DEFAULT.read("1.23457E+17")).isInstanceOf(RejectionException.class);
    }
}
