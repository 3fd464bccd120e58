package dev.openrec.core.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventDeltaTest {
    @ParameterizedTest
    @CsvSource({"ADD,1,1", "ADD_TO_SETS,1,0", "ADD_TO_COUNTS,0,1", "RETRACT,-1,-1", "RETRACT_FROM_SETS,-1,0", "NONE,0,0"
    })
    void isStoredAsOneSignForTheSetsAndOneForTheCounts(EventDelta delta, int sets, int counts) {
        byte[] stored = new ByteWriter().number(sets).number(counts).toBytes();

        assertThat(delta.write(new ByteWriter()).toBytes()).isEqualTo(stored);
        assertThat(EventDelta.read(new ByteReader(stored))).isEqualTo(delta);
    }
}
