package dev.openrec.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares the cost of an item's millionth event with that of its thousandth, when the item has every operator twice: for
 * its lifetime, and in a window. It times the light engine's state in this process, from a message's bytes to the updated
 * user and item. Each timed event gets an update of its own, as in live traffic. Publishing is left out, since a hot item
 * is published by the clock and not for each event.
 */
record HotItemBenchmark(Path work, BenchmarkResultTable table) {
    private static final List<String> OPERATORS = List.of(
            "'op':'count'",
            "'op':'count','by':'user'",
            "'op':'count','half_life':'3d'",
            "'op':'sum','of':'value'",
            "'op':'mean','of':'value'",
            "'op':'stddev','of':'value'",
            "'op':'min','of':'value'",
            "'op':'max','of':'value'",
            "'op':'distinct_count','of':'user'",
            "'op':'percentile','of':'value','p':90",
            "'op':'first','of':'user','k':20",
            "'op':'last','of':'user','k':20,'distinct':true",
            "'op':'top','of':'user','k':20",
            "'op':'time_since_last'",
            "'op':'ratio','of':['event_click_count','event_count']");

    private static final int EARLY_EVENT = 1000;
    private static final int TIMED_EVENTS_PER_ROUND = 200;
    private static final int ROUNDS = 30;
    private static final long STATE_BUFFER_BYTES = 64 << 20;

    void run(int lateEvent) throws IOException {
        // The events are about eight seconds apart. Only the short window is already sliding at the thousandth event.
        compare(lateEvent, "1h");
        compare(lateEvent, "7d");
    }

    private void compare(int lateEvent, String window) throws IOException {
        BenchmarkResultTable.note("Giving one item %,d events", lateEvent);
        BenchmarkWorkload workload = BenchmarkWorkload.ofNinetyDays(lateEvent, 1);
        StateContentSettings settings = new StateContentSettings(
                new NewItemsRule(NewItemsRule.DEFAULT_MAX_ITEMS),
                TilingPolicy.DEFAULT,
                Retention.NONE,
                /* withRows= */ false,
                STATE_BUFFER_BYTES);
        Instant afterAllEvents = workload.end().plus(Duration.ofDays(365));
        try (RocksDbStore database =
                RocksDbStore.open(Files.createTempDirectory(work, "hot-item"), ProgressListener.SILENT)) {
            LightEngineState state = LightEngineState.open(
                    database, settings, "", catalogWith(window), afterAllEvents, ProgressListener.SILENT);
            state.setClock(afterAllEvents);
            catchUp(messagesOf("hot", workload, 0, lateEvent), state);
            double[] early = new double[ROUNDS];
            double[] late = new double[ROUNDS];
            // The two alternate, so that the compiler and the database's background work affect both alike.
            for (int round = 0; round < ROUNDS; round++) {
                // Each round uses different users, so that early events find no more of them cached than late events
                // do.
                int firstOfNewItem = round * (EARLY_EVENT + TIMED_EVENTS_PER_ROUND);
                int firstEarly = firstOfNewItem + EARLY_EVENT - TIMED_EVENTS_PER_ROUND / 2;
                int firstLate = lateEvent + round * TIMED_EVENTS_PER_ROUND;
                catchUp(messagesOf("new" + round, workload, firstOfNewItem, firstEarly), state);
                early[round] = microsForEach(
                        messagesOf("new" + round, workload, firstEarly, firstEarly + TIMED_EVENTS_PER_ROUND)
                                .toList(),
                        state);
                late[round] = microsForEach(
                        messagesOf("hot", workload, firstLate, firstLate + TIMED_EVENTS_PER_ROUND)
                                .toList(),
                        state);
            }
            table.add(
                    BenchmarkResultTable.text(
                            "Event %,d of an item with every operator, windows of %s", lateEvent, window),
                    BenchmarkResultTable.text("%,.0f µs: %.2f times", median(late), median(late) / median(early)),
                    BenchmarkResultTable.text("Event %,d: %,.0f µs", EARLY_EVENT, median(early)),
                    "at most 2 times",
                    median(late) <= 2 * median(early));
        }
    }

    private static Catalog catalogWith(String window) throws IOException {
        List<String> features = new ArrayList<>();
        for (String operator : OPERATORS) {
            features.add("{'entity':'item','name':'f" + features.size() + "'," + operator + "}");
            features.add(
                    "{'entity':'item','name':'f" + features.size() + "'," + operator + ",'window':'" + window + "'}");
        }
        JsonNode definitions = new ObjectMapper().readTree(("{'features':" + features + "}").replace('\'', '"'));
        CustomFeatureCompiler compiler =
                new CustomFeatureCompiler(BuiltInFeatures.CATALOG, new CustomFeatureDefinitions(definitions));
        if (!compiler.mistakes().isEmpty()) {
            throw new IllegalStateException(compiler.mistakes().toString());
        }
        return compiler.catalog();
    }

    /** Gives the workload's messages to this item, under event ids of its own. */
    private static Stream<byte[]> messagesOf(String item, BenchmarkWorkload workload, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(number -> new String(workload.message(number).json(), UTF_8)
                        .replace("\"i0\"", '"' + item + '"')
                        .replace("\",\"userId", item + "\",\"userId")
                        .getBytes(UTF_8));
    }

    private static void catchUp(Stream<byte[]> messages, LightEngineState state) {
        messages.forEach(message -> {
            apply(message, state);
            if (state.isFull()) {
                state.commit(List.of(), 0);
            }
        });
        state.commit(List.of(), 0);
        state.awaitDurable();
    }

    private static double microsForEach(List<byte[]> messages, LightEngineState state) {
        long start = System.nanoTime();
        for (byte[] message : messages) {
            apply(message, state);
            state.applyPendingDeltas();
        }
        return (System.nanoTime() - start) / 1e3 / messages.size();
    }

    private static void apply(byte[] message, LightEngineState state) {
        state.applyRecord(
                state.prepare(Message.parseValidated(message, EntityType.EVENT), WinnerProvenance.Source.KAFKA),
                dirty -> {});
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
