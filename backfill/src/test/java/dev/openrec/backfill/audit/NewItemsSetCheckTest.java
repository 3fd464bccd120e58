package dev.openrec.backfill.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.rebuild.recompute.NewestItemsOfScene;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The scene has the items a, b, c and d, from newest to oldest, and its set holds two. The item x has left it. */
class NewItemsSetCheckTest {
    private static final NewItemsRule TWO_ITEMS = new NewItemsRule(2);

    @Test
    void theNewestItemsWithTheirScoresMatch() {
        NewItemsSetCheck.Comparison comparison = compare(Map.of("a", 40.0, "b", 30.0, "theirs", 1.0));

        assertThat(comparison.misplaced()).isEmpty();
        assertThat(comparison.unnamed()).containsExactly("theirs");
    }

    @Test
    void absentRescoredSurplusAndDepartedItemsAreEachDescribed() {
        assertThat(faults(Map.of("b", 31.0, "c", 20.0, "x", 50.0), 0, 0))
                .containsExactly("lacks \"a\"", "\"b\" has the score 31, not 30", "still has \"c\"", "still has \"x\"");
    }

    @Test
    void anArrivalExplainsTheAbsenceOfTheOldestItemOnly() {
        assertThat(faults(Map.of(), 1, 0)).containsExactly("lacks \"a\"");
    }

    @Test
    void aDepartureExplainsOneItemBeyondTheLimit() {
        assertThat(faults(Map.of("a", 40.0, "b", 30.0, "c", 20.0, "d", 10.0), 0, 1))
                .containsExactly("still has \"d\"");
    }

    @Test
    void aDepartureExplainsNeitherAWrongScoreNorAnItemOfAnotherScene() {
        assertThat(faults(Map.of("a", 40.0, "b", 30.0, "c", 21.0, "x", 50.0), 0, 2))
                .containsExactly("still has \"c\"", "still has \"x\"");
    }

    private static List<String> faults(Map<String, Double> stored, long arrivals, long departures) {
        return NewItemsSetCheck.unexplained(compare(stored).misplaced(), arrivals, departures, TWO_ITEMS).stream()
                .map(NewItemsSetCheck.MisplacedItem::detail)
                .toList();
    }

    private static NewItemsSetCheck.Comparison compare(Map<String, Double> stored) {
        List<LedgerRecord> items = List.of(
                item("a", "home", 40),
                item("b", "home", 30),
                item("c", "home", 20),
                item("d", "home", 10),
                item("x", "shop", 50));
        return NewItemsSetCheck.Comparison.of(new NewestItemsOfScene("home", items.iterator()), stored, TWO_ITEMS);
    }

    private static LedgerRecord item(String id, String scene, int pubTime) {
        byte[] line = TestMessages.insert(
                        "item", 5, "{'id':'%s','scene':'%s','pubTime':'%d'}".formatted(id, scene, pubTime))
                .getBytes(UTF_8);
        return LedgerRecord.of(Message.parseValidated(line, EntityType.ITEM), new HistoryLinePosition(0, 0));
    }
}
