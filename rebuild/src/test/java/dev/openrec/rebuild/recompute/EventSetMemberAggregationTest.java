package dev.openrec.rebuild.recompute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.serving.EventSetMember;
import dev.openrec.history.files.SpillingAggregator;
import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventSetMemberAggregationTest {
    @TempDir
    File scratch;

    @ParameterizedTest
    @ValueSource(longs = {1, Long.MAX_VALUE})
    void eachMemberGetsItsNewestScoreOnDiskAsInMemory(long memoryBytes) {
        List<Set<EventSetMember>> sets = new ArrayList<>();
        try (var members = new SpillingAggregator<>(scratch, memoryBytes, EventSetMemberAggregation.BY_MEMBER)) {
            members.add(member("clicks", "i1", 5L));
            members.add(member("buys", "i1", 2L));
            members.add(member("clicks", "i2", null));
            members.add(member("clicks", "i1", 9L));
            members.add(member("clicks", "i1", null));

            EventSetMemberAggregation.groupBySet(members).forEachRemaining(set -> {
                sets.add(new HashSet<>());
                set.forEachRemaining(sets.get(sets.size() - 1)::add);
            });
        }

        assertThat(sets)
                .containsExactlyInAnyOrder(
                        Set.of(member("clicks", "i1", 9L), member("clicks", "i2", null)),
                        Set.of(member("buys", "i1", 2L)));
    }

    private static EventSetMember member(String set, String item, @Nullable Long score) {
        return new EventSetMember("u1", set, item, score);
    }
}
