package dev.openrec.core.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import org.junit.jupiter.api.Test;

class RedisKeysTest {
    @Test
    void aSnapshotKeyGivesItsEntityBackWhateverTheIdContains() {
        EntityRef item = new EntityRef(EntityKind.ITEM, "{a}:b\n");

        assertThat(RedisKeys.entityOf(RedisKeys.snapshot(item))).contains(item);
        assertThat(RedisKeys.entityOf("item:{a}")).isEmpty();
    }

    @Test
    void anAmbiguousEventSetHasOneOwnerAndIsGuardedByEveryPossibleUser() {
        String key = RedisKeys.events("a}:b", "home", "click");

        assertThat(RedisKeys.EventSetKey.of(key).userId()).isEqualTo("a");
        assertThat(RedisKeys.EventSetKey.of(key).key()).isEqualTo(key);
        assertThat(RedisKeys.guardsOf(RedisKeyKind.EVENT_SETS, key))
                .containsExactly("feature:user:{a}", "feature:user:{a}:b}");
    }
}
