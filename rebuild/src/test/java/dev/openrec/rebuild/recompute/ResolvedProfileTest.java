package dev.openrec.rebuild.recompute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.testkit.TestMessages;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResolvedProfileTest {
    @Test
    void theScenesOfLosersAreFormerScenesUnlessTheWinnerIsInThem() {
        assertThat(partsOf(Stream.of("home", "sale", "home")))
                .singleElement()
                .extracting(ResolvedProfile::formerScenes)
                .isEqualTo(Set.of("sale"));
    }

    @Test
    void anItemWithVeryManyScenesIsSplitIntoParts() {
        assertThat(partsOf(IntStream.range(0, 1500).mapToObj(i -> "scene" + i)))
                .extracting(
                        ResolvedProfile::isFirstPart,
                        part -> part.mutation().scene(),
                        part -> part.formerScenes().size())
                .containsExactly(tuple(true, "scene0", 999), tuple(false, "scene0", 500));
    }

    /** The first scene is the winner's. */
    private static List<ResolvedProfile> partsOf(Stream<String> scenes) {
        Iterator<LedgerRecord> records = scenes.map(
                        scene -> TestMessages.insert("item", 1000, "{'id':'i1','pubTime':1,'scene':'" + scene + "'}"))
                .map(line -> LedgerRecord.of(
                        Message.parseValidated(line.getBytes(UTF_8), EntityType.ITEM), new HistoryLinePosition(0, 0)))
                .iterator();
        List<ResolvedProfile> parts = new ArrayList<>();
        ResolvedProfile.partsOf(PeekingIterator.of(records)).forEachRemaining(parts::add);
        return parts;
    }
}
