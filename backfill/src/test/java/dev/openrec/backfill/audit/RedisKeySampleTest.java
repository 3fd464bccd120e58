package dev.openrec.backfill.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.UsageException;
import dev.openrec.core.serving.RedisKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisKeySampleTest {
    @Test
    void fourConsecutiveQuartersTakeEveryKeyExactlyOnce() {
        List<String> keys =
                IntStream.range(0, 1000).mapToObj(n -> "user:{" + n + "}").toList();
        List<String> taken = new ArrayList<>();

        RedisKeySample sample = new RedisKeySample(0.25, 7);
        for (int run = 0; run < 4; run++, sample = new RedisKeySample(0.25, sample.nextSeed())) {
            for (String key : keys) {
                if (sample.owners().contains(RedisKeys.ownerOf(key))) {
                    taken.add(key);
                }
            }
        }

        assertThat(taken).containsExactlyInAnyOrderElementsOf(keys);
    }

    @Test
    void allKeysOfOneUserHaveOneOwner() {
        assertThat(List.of(
                        "user:{a}",
                        "feature:user:{a}",
                        "event:{a}:home:click",
                        "feature:user:{a}:b}",
                        "event:{a}:b}:home:click"))
                .map(RedisKeys::ownerOf)
                .containsOnly("a");
        assertThat(List.of("user:{a}:b}", "feature:item:{a}:b}", "new:{a}:b}"))
                .map(RedisKeys::ownerOf)
                .containsOnly("a}:b");
    }

    @Test
    void aFractionIsAPercentageAboveZero() {
        assertThat(RedisKeySample.parseFraction("0.5%")).isEqualTo(0.005);
        for (String wrong : List.of("0.5", "0%", "101%")) {
            assertThatThrownBy(() -> RedisKeySample.parseFraction(wrong)).isInstanceOf(UsageException.class);
        }
    }
}
