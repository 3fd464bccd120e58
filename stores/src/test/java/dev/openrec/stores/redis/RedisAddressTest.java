package dev.openrec.stores.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.UsageException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisAddressTest {
    @Test
    void readsEveryPartAndShowsNoPassword() {
        RedisAddress address = RedisAddress.parse("redis://app:p%25+@ss@redis_1:7000/3");

        assertThat(address).isEqualTo(new RedisAddress("redis_1", 7000, 3, "app", "p%+@ss"));
        assertThat(address).hasToString("redis://app:***@redis_1:7000/3");
        assertThat(RedisAddress.parse("localhost")).isEqualTo(new RedisAddress("localhost", 6379, 0, null, null));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rediss://:secret@host",
                "redis://:secret@host:99999",
                "redis://:secret%zz@host",
                "redis://:secret"
            })
    void aWrongAddressIsRefusedWithoutQuotingIt(String url) {
        assertThatThrownBy(() -> RedisAddress.parse(url))
                .isInstanceOf(UsageException.class)
                .hasMessageNotContaining("secret");
    }
}
