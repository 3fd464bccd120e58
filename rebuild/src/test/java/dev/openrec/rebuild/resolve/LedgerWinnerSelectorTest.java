package dev.openrec.rebuild.resolve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.rebuild.resolve.LedgerWinnerSelector.FlagChange;
import dev.openrec.rebuild.spark.SparkInternalRow;
import dev.openrec.testkit.TestMessages;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerWinnerSelectorTest {
    private final List<LedgerWinnerSelector.Result> results = new ArrayList<>();

    @Test
    void theLaterMutationWinsAndALoserWithTheSameKeysIsDropped() {
        Message later = click("e1", "u1", 2000);

        List<LedgerRow> ledger = select(newRow(later), newRow(click("e1", "u1", 1000)));

        assertThat(ledger)
                .extracting(LedgerRow::mutation, LedgerRow::won)
                .containsExactly(tuple(later.mutation(), true));
    }

    @Test
    void aLoserThatNamesAnotherUserIsKept() {
        Message earlier = click("e1", "u1", 1000);
        Message later = click("e1", "u2", 2000);

        assertThat(select(newRow(earlier), newRow(later)))
                .extracting(LedgerRow::mutation, LedgerRow::won)
                .containsExactly(tuple(earlier.mutation(), false), tuple(later.mutation(), true));
    }

    @Test
    void repeatsAreCountedAndDropped() {
        Message click = click("e1", "u1", 1000);

        List<LedgerRow> ledger = select(newRow(click), newRow(click), newRow(click), newRow(click("e2", "u1", 1000)));

        assertThat(ledger)
                .extracting(row -> row.mutation().identity())
                .hasSize(2)
                .doesNotHaveDuplicates();
        assertThat(results).singleElement().extracting(result -> result.repeats).isEqualTo(2L);
    }

    @Test
    void aWinnerByContentHashAloneIsMarkedAsTied() {
        List<LedgerRow> ledger = select(newRow(click("e1", "u1", 1000)), newRow(click("e1", "u2", 1000)));

        assertThat(ledger)
                .extracting(LedgerRow::won, LedgerRow::tied)
                .containsExactly(tuple(false, false), tuple(true, true));
    }

    @Test
    void aSupersededWinnerInACopiedFileIsFlaggedInsteadOfWritten() {
        Message stored = click("e1", "u1", 1000);
        Message later = click("e1", "u1", 2000);
        SparkInternalRow storedRow =
                new LedgerRow(stored.mutation(), true, false, stored.line()).toRow("part-3.parquet", 17L);

        assertThat(select(storedRow, newRow(later)))
                .extracting(LedgerRow::mutation)
                .containsExactly(later.mutation());
        assertThat(results.get(0).flagChanges).containsExactly(new FlagChange("part-3.parquet", "won", 17));
    }

    @Test
    void aDislikeKeepsItsMembersAndItsExactValueInARow() {
        Event dislike = new Event(
                "u1",
                "i1",
                null,
                "home",
                "dislike",
                5,
                new BigDecimal("1.50"),
                null,
                null,
                null,
                List.of("tag:gore", "id:i1"));

        assertThat(EventStructCodec.from(SparkInternalRow.of(EventStructCodec.toRow(dislike)), 0))
                .isEqualTo(dislike);
    }

    private List<LedgerRow> select(SparkInternalRow... sorted) {
        List<LedgerRow> ledger = new ArrayList<>();
        new LedgerWinnerSelector(List.of(sorted).iterator(), results::add)
                .forEachRemaining(row -> ledger.add(LedgerRow.from(row)));
        return ledger;
    }

    private static SparkInternalRow newRow(Message message) {
        return new LedgerRow(message.mutation(), false, false, message.line()).toRow(null, null);
    }

    private static Message click(String id, String user, long occurredAt) {
        String data = "{'eventId':'%s','userId':'%s','itemId':'i1','type':'click','time':1}".formatted(id, user);
        return Message.parseValidated(
                TestMessages.insert("event", occurredAt, data).getBytes(UTF_8), EntityType.EVENT);
    }
}
