package dev.openrec.rebuild.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives both ends of the shuffle, with a plain sort in place of Spark. */
class KeyedShuffleTest {
    private record Input(String key, long order, int id) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 5_000, Long.MAX_VALUE})
    void everyRecordArrivesOnceAndInOrderWhateverTheBufferSize(long bufferBytes) {
        Random random = new Random(7);
        List<Input> inputs = IntStream.range(0, 5_000)
                .mapToObj(id -> new Input("k" + random.nextInt(3), random.nextInt(2_000), id))
                .toList();

        List<Input> arrived = shuffle(inputs, bufferBytes);

        assertThat(arrived).isSortedAccordingTo(Comparator.comparing(Input::key).thenComparing(Input::order));
        assertThat(arrived.stream().sorted(Comparator.comparing(Input::id)).toList())
                .isEqualTo(inputs);
    }

    @Test
    void theLargestOrderSortsLast() {
        Input last = new Input("k", KeyedShuffle.MAX_ORDER, 0);
        Input first = new Input("k", 0, 1);

        assertThat(shuffle(List.of(last, first), Long.MAX_VALUE)).containsExactly(first, last);
    }

    @Test
    void aRecordThatIsAddedUnderTwoKeysReachesBoth() {
        byte[] record = {42};
        Iterator<SparkInternalRow> runs = new KeyedShuffle.RunWriter<>(
                List.of(record).iterator(),
                (input, records) -> {
                    records.add("user", 1, input);
                    records.add("item", 1, input);
                },
                Long.MAX_VALUE);

        Map<String, byte[]> arrived = new HashMap<>();
        KeyedShuffle.mergeRuns(runs)
                .forEachRemaining(
                        group -> arrived.put(group.key(), group.records().next()));

        assertThat(arrived).containsOnly(entry("user", record), entry("item", record));
    }

    private static List<Input> shuffle(List<Input> inputs, long bufferBytes) {
        // The padding makes a key's records fill several runs.
        KeyedShuffle.Emitter<Input> emitter = (input, records) -> records.add(
                input.key(),
                input.order(),
                new ByteWriter()
                        .number(input.order())
                        .number(input.id())
                        .raw(new byte[40])
                        .toBytes());
        List<SparkInternalRow> runs = new ArrayList<>();
        new KeyedShuffle.RunWriter<>(inputs.iterator(), emitter, bufferBytes).forEachRemaining(runs::add);
        runs.sort(Comparator.<SparkInternalRow, String>comparing(run -> run.getString(0))
                .thenComparing(run -> run.getLong(1)));
        List<Input> arrived = new ArrayList<>();
        KeyedShuffle.mergeRuns(runs.iterator())
                .forEachRemaining(group -> group.records().forEachRemaining(record -> {
                    ByteReader in = new ByteReader(record);
                    arrived.add(new Input(group.key(), in.number(), (int) in.number()));
                }));
        return arrived;
    }
}
