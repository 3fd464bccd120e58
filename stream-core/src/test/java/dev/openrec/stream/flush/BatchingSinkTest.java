package dev.openrec.stream.flush;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.stream.fake.FakeClock;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateContentSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BatchingSinkTest {
    private final List<List<RedisWrite>> sent = new ArrayList<>();
    private boolean evicting;
    private final BatchingSink sink = new BatchingSink(newContext()) {
        @Override
        public boolean isEvicting() {
            return evicting;
        }

        @Override
        protected void send(Batch batch) {
            sent.add(batch.writes());
        }
    };

    @Test
    void aFlushWithNothingAddedSendsNothing() {
        sink.flush();

        assertThat(sent).isEmpty();
    }

    @Test
    void aBatchEndsAtFourThousandWrites() {
        addMembers("u", 4001);
        sink.flush();

        assertThat(sent).extracting(List::size).containsExactly(4000, 1);
    }

    @Test
    void aBatchEndsAtFourMebibytes() {
        for (int i = 0; i < 3; i++) {
            sink.add(new RedisWrite.OfSnapshot(
                    new EntityRef(EntityKind.USER, "u" + i), new byte[2 << 20], new byte[0], false));
        }
        sink.flush();

        assertThat(sent).extracting(List::size).containsExactly(2, 1);
    }

    @Test
    void aRedisThatEvictsGetsAUsersSetsInOneBatch() {
        evicting = true;
        addMembers("u", 4500);
        addMembers("other", 1);
        sink.flush();

        assertThat(sent).extracting(List::size).containsExactly(4500, 1);
    }

    private void addMembers(String user, int count) {
        for (int i = 0; i < count; i++) {
            sink.add(new RedisWrite.OfMember("event:{" + user + "}:home:click", "i" + i, 1L));
        }
    }

    private static StreamContext newContext() {
        StateContentSettings state =
                new StateContentSettings(new NewItemsRule(1), TilingPolicy.DEFAULT, Retention.NONE, false, 1);
        StreamOptions options = new StreamOptions(state, Duration.ZERO, false, false, false, null, Duration.ZERO);
        return new StreamContext(options, new FakeClock(0), new RecordingProgress(), new StreamMetrics(Instant.EPOCH));
    }
}
