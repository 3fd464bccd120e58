package dev.openrec.core.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class ByteWriterTest {
    @Test
    void extremeValuesAreReadBackExactly() {
        BigDecimal tooLongForALong = new BigDecimal("-1234567890123456789.012");
        ByteWriter out =
                new ByteWriter(0).number(Long.MIN_VALUE).fixed(-2).text(null).decimal(tooLongForALong);

        ByteReader in = new ByteReader(out.toBytes());

        assertThat(in.number()).isEqualTo(Long.MIN_VALUE);
        assertThat(in.fixed()).isEqualTo(-2);
        assertThat(in.textOrNull()).isNull();
        assertThat(in.decimal()).isEqualTo(tooLongForALong);
        assertThat(in.hasMore()).isFalse();
    }

    @Test
    void anEntityKeepsTheBytesThatStoredStatesHave() {
        EntityRef item = new EntityRef(EntityKind.ITEM, "ab");

        byte[] key = item.writeTo(new ByteWriter()).toBytes();

        assertThat(key).containsExactly(1, 4, 'a', 'b');
        assertThat(EntityRef.readFrom(new ByteReader(key))).isEqualTo(item);
    }
}
