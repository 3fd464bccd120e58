package dev.openrec.core.btree;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BTreeTest {
    private final Map<Long, byte[]> pages = new HashMap<>();
    private int reads;
    private final PageStore store = new PageStore() {
        @Override
        public byte[] read(long page) {
            reads++;
            return pages.get(page);
        }

        @Override
        public void write(long page, byte[] bytes) {
            pages.compute(page, (number, old) -> bytes);
        }
    };

    @ParameterizedTest
    @CsvSource({"4, 1", "40, 1", "3000, 1", "40, 2", "60, 50"})
    void agreesWithASortedMapWhileItGrowsAndShrinksToNothing(int longestKey, int sparseness) {
        Random random = new Random(longestKey);
        NavigableMap<byte[], byte[]> expected = new TreeMap<>(Arrays::compareUnsigned);
        BTree tree = new BTree(store);
        for (int step = 0; step < 30_000 || !expected.isEmpty(); step++) {
            byte[] probe = randomBytes(random, longestKey, sparseness);
            boolean removes =
                    !expected.isEmpty() && random.nextInt(10) < (step / 5000 % 2 == 0 && step < 30_000 ? 2 : 7);
            // Removing from the low end, as a window does, deletes the first child of many pages.
            byte[] key = removes && random.nextBoolean()
                    ? expected.firstKey()
                    : removes ? requireNonNullElse(expected.ceilingKey(probe), probe) : probe;
            byte[] value = removes || step >= 30_000 ? null : randomBytes(random, 12, 1);
            tree.update(key, current -> value);
            expected.compute(key, (same, old) -> value);
            if (random.nextInt(50) == 0) {
                tree.save();
                tree = new BTree(store);
            }

            assertThat(tree.get(key)).as("step %d", step).isEqualTo(value);
            assertThat(tree.ceilingKey(probe)).as("step %d", step).isEqualTo(expected.ceilingKey(probe));
            assertThat(tree.lowerKey(probe)).as("step %d", step).isEqualTo(expected.lowerKey(probe));
        }
        tree.save();

        assertThat(pages).isEmpty();
    }

    @Test
    void aLookupInALargeTreeReadsAFewPagesAndUnsavedChangesAreDropped() {
        BTree tree = new BTree(store);
        IntStream.range(0, 200_000).forEach(second -> tree.update(SortableKeys.ofTime(second), none -> new byte[] {1}));
        tree.save();
        new BTree(store).update(SortableKeys.ofTime(7), current -> new byte[] {2});
        reads = 0;

        assertThat(new BTree(store).get(SortableKeys.ofTime(7))).containsExactly(1);
        assertThat(reads).isLessThanOrEqualTo(3);
    }

    @Test
    void aPageMayBeLargerThan64Kilobytes() {
        BTree tree = new BTree(store);
        IntStream.range(0, 7)
                .forEach(number -> tree.update(new byte[] {(byte) number}, none -> new byte[40_000 + number]));
        tree.save();

        assertThat(pages).hasSize(1);
        assertThat(new BTree(store).get(new byte[] {6})).hasSize(40_006);
    }

    /** One byte in {@code sparseness} is random and the others are 0, so sparse keys share long prefixes. */
    private static byte[] randomBytes(Random random, int longest, int sparseness) {
        byte[] bytes = new byte[random.nextInt(longest + 1)];
        random.nextBytes(bytes);
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = random.nextInt(sparseness) == 0 ? bytes[index] : 0;
        }
        return bytes;
    }
}
