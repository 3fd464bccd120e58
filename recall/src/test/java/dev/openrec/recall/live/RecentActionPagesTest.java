package dev.openrec.recall.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.store.StateStore;
import dev.openrec.recall.model.RecallUserEvent;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentActionPagesTest implements StateStore {
    private final Map<ByteBuffer, byte[]> records = new HashMap<>();
    private long bytesRead;

    @Test
    void pagesHoldWhatAPlainListHoldsWhateverComesAndGoes() {
        for (int seed = 0; seed < 40; seed++) {
            records.clear();
            Random random = new Random(seed);
            int seconds = 1 + random.nextInt(300);
            List<RecallUserEvent> expected = new ArrayList<>();
            for (long oldest = 0; oldest < 60; oldest += 2) {
                long needed = oldest;
                expected.removeIf(action -> action.time() < needed);
                RecentActionPages pages = RecentActionPages.of(this, "u");
                for (int changes = random.nextInt(100); changes > 0; changes--) {
                    if (!expected.isEmpty() && random.nextInt(3) == 0) {
                        pages.remove(expected.remove(random.nextInt(expected.size())));
                    } else {
                        expected.add(click(oldest + random.nextInt(seconds), random.nextInt(100)));
                        pages.add(expected.get(expected.size() - 1));
                    }
                }
                pages.save(oldest);

                long upTo = random.nextInt(400);
                List<RecallUserEvent> found = new ArrayList<>();
                RecentActionPages.of(this, "u").newestFirst(upTo).forEachRemaining(found::add);
                found.removeIf(action -> action.time() < needed);
                assertThat(found)
                        .as("seed %d", seed)
                        .isEqualTo(expected.stream()
                                .filter(action -> action.time() <= upTo)
                                .sorted(RecallUserEvent.NEWEST_FIRST)
                                .toList());
            }
            RecentActionPages.of(this, "u").removeAll();
            assertThat(records).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void aRobotsNextActionReadsLittleOfItsPast() {
        RecentActionPages pages = RecentActionPages.of(this, "robot");
        IntStream.range(0, 100_000).forEach(n -> pages.add(click(n / 100, n)));
        pages.save(0);
        bytesRead = 0;

        RecentActionPages again = RecentActionPages.of(this, "robot");
        again.add(click(1000, 0));
        again.save(0);

        assertThat(bytesRead).isLessThan(10_000);
    }

    @Test
    void oneSecondKeepsMoreActionsThanAListReadsButNotAll() {
        List<RecallUserEvent> all =
                IntStream.range(0, 20_000).mapToObj(n -> click(7, n)).toList();
        for (int from = 0; from < all.size(); from += 5000) {
            RecentActionPages pages = RecentActionPages.of(this, "robot");
            all.subList(from, from + 5000).forEach(action -> pages.add(action));
            pages.save(0);
        }

        assertThat(RecentActionPages.of(this, "robot").newestFirst(7))
                .toIterable()
                .containsExactlyElementsOf(all.stream()
                        .sorted(RecallUserEvent.NEWEST_FIRST)
                        .limit(4000)
                        .toList());
    }

    private static RecallUserEvent click(long time, int item) {
        return new RecallUserEvent(time, "home", "i" + item, "click", null);
    }

    @Override
    public byte[] get(byte[] key) {
        byte[] value = records.get(ByteBuffer.wrap(key));
        bytesRead += value == null ? 0 : value.length;
        return value;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        records.put(ByteBuffer.wrap(key), value);
    }

    @Override
    public void remove(byte[] key) {
        records.remove(ByteBuffer.wrap(key));
    }
}
