package dev.openrec.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.testkit.TestMessages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StateKeyOwnerTest {
    /** The ids take every length at which the length of a key could be mistaken for a prefix. */
    @Test
    void everyRecordThatAnUpdateWritesNamesItsEntity() throws Exception {
        Set<StateKeyPrefix> prefixes = new HashSet<>();
        for (int length = 1; length < 70; length++) {
            String id = "x".repeat(length);
            for (EntityKind kind : List.of(EntityKind.USER, EntityKind.ITEM)) {
                EntityRef entity = new EntityRef(kind, id);
                List<byte[]> keys = keysWrittenFor(entity);

                assertThat(keys).map(StateKeyOwner::of).containsOnly(entity);
                keys.forEach(key -> prefixes.add(StateKeyPrefix.ofTag(key[0])));
            }
        }
        assertThat(prefixes).containsExactlyInAnyOrderElementsOf(StateKeyOwner.PREFIXES);
    }

    /** The events have one counterpart, and are so many that a user's set member needs cells of its own. */
    private static List<byte[]> keysWrittenFor(EntityRef entity) throws Exception {
        List<byte[]> keys = new ArrayList<>();
        StateStore store = new StateStore() {
            @Override
            public byte[] get(byte[] key) {
                return null;
            }

            @Override
            public void put(byte[] key, byte[] value) {
                keys.add(key);
            }

            @Override
            public void remove(byte[] key) {}
        };
        boolean isUser = entity.kind().equals(EntityKind.USER);
        EntityStateUpdater update = EntityStateUpdater.standalone(store, BuiltInFeatures.CATALOG, entity);
        for (int n = 0; n < 300; n++) {
            String click = TestMessages.event(
                    "e" + n, isUser ? entity.id() : "u", isUser ? "i" : entity.id(), "click", 1_700_000_000 + n);
            update.apply(
                    ((Mutation.OfEvent) Message.parse(click.getBytes(UTF_8), EntityType.EVENT)
                                    .mutation())
                            .event(),
                    EventDelta.ADD);
        }
        update.finish(0);
        return keys;
    }
}
