package dev.openrec.rebuild.recompute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.recompute.ProfileAndSceneShuffles.ProfilePart;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.testkit.TestMessages;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProfileAndSceneShufflesTest {
    @Test
    void theScenesOfLosersAreFormerScenesUnlessTheWinnerIsInThem() {
        assertThat(partsOf(Stream.of("home", "sale", "home")))
                .singleElement()
                .extracting(ProfilePart::formerScenes)
                .isEqualTo(Set.of("sale"));
    }

    @Test
    void anItemWithVeryManyScenesIsSplitIntoParts() {
        List<ProfilePart> parts = partsOf(IntStream.range(0, 1500).mapToObj(i -> "scene" + i));

        assertThat(parts)
                .extracting(
                        ProfilePart::firstPart,
                        part -> part.winner().won(),
                        part -> part.formerScenes().size())
                .containsExactly(tuple(true, true, 999), tuple(false, true, 500));
    }

    /** The first scene is the winner's. */
    private static List<ProfilePart> partsOf(Stream<String> scenes) {
        List<LedgerRow> rows = new ArrayList<>();
        scenes.forEach(scene -> {
            byte[] line = TestMessages.insert("item", 1000, "{'id':'i1','pubTime':1,'scene':'" + scene + "'}")
                    .getBytes(UTF_8);
            rows.add(new LedgerRow(
                    Message.parseValidated(line, EntityType.ITEM).mutation(), rows.isEmpty(), false, line));
        });
        List<ProfilePart> parts = new ArrayList<>();
        ProfileAndSceneShuffles.partsOf(PeekingIterator.of(rows.iterator())).forEachRemaining(parts::add);
        return parts;
    }
}
