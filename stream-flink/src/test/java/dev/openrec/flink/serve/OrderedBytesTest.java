package dev.openrec.flink.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class OrderedBytesTest {
    @Test
    void keysComeBackAsTheyWereAndSortAsTheirBytesDo() throws IOException {
        Random random = new Random(1);
        for (int trial = 0; trial < 10_000; trial++) {
            byte[] first = key(random);
            byte[] second = key(random);
            DataInputDeserializer both = new DataInputDeserializer(
                    new ByteWriter().raw(written(first)).raw(written(second)).toBytes());

            assertThat(OrderedBytes.INSTANCE.deserialize(both)).isEqualTo(first);
            assertThat(OrderedBytes.INSTANCE.deserialize(both)).isEqualTo(second);
            assertThat(Integer.signum(Arrays.compareUnsigned(written(first), written(second))))
                    .as("%s and %s", Arrays.toString(first), Arrays.toString(second))
                    .isEqualTo(Integer.signum(Arrays.compareUnsigned(first, second)));
        }
    }

    private static byte[] key(Random random) {
        ByteWriter key = new ByteWriter();
        random.ints(random.nextInt(5), -1, 3).forEach(key::tag);
        return key.toBytes();
    }

    private static byte[] written(byte[] key) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(16);
        OrderedBytes.INSTANCE.serialize(key, out);
        return out.getCopyOfBuffer();
    }
}
