package dev.openrec.history.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeekingIteratorTest {
    @Test
    void nextIfLeavesAnElementThatFailsTheTest() {
        PeekingIterator<Integer> numbers = PeekingIterator.of(List.of(1, 2).iterator());

        assertThat(numbers.nextIf(number -> number == 2)).isNull();
        assertThat(numbers).toIterable().containsExactly(1, 2);
    }

    @Test
    void theSupplierIsNotAskedAgainAfterTheEnd() {
        Iterator<String> replies = Arrays.asList("a", null, "b").iterator();
        PeekingIterator<String> elements = PeekingIterator.generate(replies::next);

        assertThat(elements).toIterable().containsExactly("a");
        assertThat(elements.hasNext()).isFalse();
    }

    @Test
    void theUnreadRestOfAGroupIsSkipped() {
        Iterator<String> words = List.of("ant", "ape", "bee", "cat", "cow").iterator();

        Iterator<String> firstOfEach = PeekingIterator.groupAdjacent(words, word -> word.charAt(0), Iterator::next);

        assertThat(firstOfEach).toIterable().containsExactly("ant", "bee", "cat");
    }
}
