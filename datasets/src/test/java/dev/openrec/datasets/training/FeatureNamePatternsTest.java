package dev.openrec.datasets.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.UsageException;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FeatureNamePatternsTest {
    @Test
    void aFeatureNameSelectsItForEveryKindThatTheLabelsHave() {
        assertThat(patterns("event_count").select(Set.of("user", "item")).names())
                .containsExactly("user_event_count", "item_event_count");
    }

    @Test
    void columnsComeOnceEachInTheOrderOfThePatterns() {
        assertThat(patterns("ITEM_event_count", "event_count")
                        .select(Set.of("user", "item"))
                        .names())
                .containsExactly("item_event_count", "user_event_count");
    }

    @Test
    void aStarStandsForAnyText() {
        assertThat(patterns("user_*").select(Set.of("user", "item")).names())
                .hasSize(BuiltInFeatures.CATALOG
                        .featuresOf(EntityKind.USER)
                        .all()
                        .size())
                .allMatch(name -> name.startsWith("user_"));
    }

    @Test
    void aSessionColumnIsRequiredOnlyForAPatternThatMatchesNoOtherKind() {
        assertThat(patterns().columnFinder(Map.of()).required()).containsOnly("time", "user", "item");
        assertThat(patterns("session_*").columnFinder(Map.of()).required()).containsOnly("time", "session");
    }

    @Test
    void aMistypedNameGetsASuggestion() {
        assertThatThrownBy(() -> patterns("event_cuont").select(Set.of("user")))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("Did you mean event_count?");
    }

    private static FeatureNamePatterns patterns(String... patterns) {
        return new FeatureNamePatterns(BuiltInFeatures.CATALOG, List.of(patterns));
    }
}
