package dev.openrec.flink.resolve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.store.EventDelta;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.flink.job.ParsedSourceRecord;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.seed.StateSeedBucket;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.HBaseOutput;
import dev.openrec.stream.state.WinnerProvenance;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ResolveWinnerFunctionTest {
    private static final long NOW = 1_800_000_000;
    private static final long DAY = 86_400;

    private KeyedOneInputStreamOperatorTestHarness<String, FlinkKeyedRecord, FlinkKeyedRecord> task;

    @BeforeEach
    void start() throws Exception {
        task = new KeyedOneInputStreamOperatorTestHarness<>(
                new KeyedProcessOperator<>(new ResolveWinnerFunction()),
                FlinkKeyedRecord::key,
                BasicTypeInfo.STRING_TYPE_INFO);
        task.setup(FlinkKeyedRecord.TYPE.createSerializer(new SerializerConfigImpl()));
        task.open();
        task.setProcessingTime(NOW * 1000);
    }

    @AfterEach
    void end() throws Exception {
        task.close();
    }

    @Test
    void aLoadedEventThatWaitsCountsOnceWhenDueButNotBeforeTheLoadHasEnded() throws Exception {
        loadWaiting("overdue", NOW - DAY);
        loadWaiting("tomorrow", NOW + DAY);
        task.setProcessingTime((NOW + 1) * 1000);
        assertThat(deltasOfUsers()).isEmpty();

        task.processWatermark(InputEpochWatermarks.TOPICS_BEGUN);
        assertThat(deltasOfUsers()).containsExactly("overdue ADD_TO_COUNTS");

        task.setProcessingTime((NOW + DAY) * 1000);
        assertThat(deltasOfUsers()).containsExactly("overdue ADD_TO_COUNTS", "tomorrow ADD_TO_COUNTS");
    }

    @Test
    void aLoadedEventThatHistoryDeletesWhileItWaitsNeverCounts() throws Exception {
        loadWaiting("overdue", NOW - DAY);
        Message delete = parse(TestMessages.delete("event", NOW * 1000, "{'eventId':'overdue'}"));
        task.processElement(ParsedSourceRecord.encode(delete, null, HBaseOutput.DISABLED, FlushPriority.DEFERRED), 0);

        task.processWatermark(InputEpochWatermarks.TOPICS_BEGUN);
        task.setProcessingTime((NOW + DAY) * 1000);

        assertThat(deltasOfUsers()).containsExactly("overdue RETRACT_FROM_SETS");
    }

    @Test
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aDrainedJobKeepsTheTimerOfALoadedEventWithoutFiringItForEver() throws Exception {
        loadWaiting("overdue", NOW - DAY);

        task.processWatermark(Long.MAX_VALUE);
        task.setProcessingTime((NOW + 5) * 1000);

        assertThat(deltasOfUsers()).isEmpty();
        assertThat(task.numProcessingTimeTimers()).isOne();
    }

    /** The event's user has the event's id. */
    private void loadWaiting(String id, long time) throws Exception {
        Message click = parse(TestMessages.event(id, id, "i", "click", time));
        WinnerProvenance provenance = new WinnerProvenance(WinnerProvenance.Source.HISTORY, null);
        byte[] entry = EventLedgerEntry.recordOf(
                MutationCodec.write(new ByteWriter(), (Mutation.OfEvent) click.mutation()),
                provenance,
                /* waiting= */ true);
        task.processElement(
                ParsedSourceRecord.encode(
                        new StateSeedBucket.EventRecord(click.mutation().identity(), entry, /* waiting= */ true)),
                0);
    }

    private static Message parse(String event) throws Exception {
        return Message.parse(event.getBytes(UTF_8), EntityType.EVENT);
    }

    private List<String> deltasOfUsers() {
        return task.extractOutputValues().stream()
                .filter(record -> FlinkRecordKeys.kindIn(record.key()).equals(EntityKind.USER))
                .map(record -> {
                    ByteReader in = new ByteReader(record.body());
                    in.skipSized();
                    return FlinkRecordKeys.idIn(record.key()) + " " + EventDelta.read(in);
                })
                .toList();
    }
}
