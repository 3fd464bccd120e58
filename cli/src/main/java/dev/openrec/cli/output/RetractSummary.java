package dev.openrec.cli.output;

import dev.openrec.backfill.search.Matched;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a retraction matched. {@code nextCommand} takes it to Redis. */
public record RetractSummary(Matched matched, boolean written, String nextCommand) implements Printable {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        if (matched.events() == 0) {
            lines.add("Nothing to retract: no event matches.");
        } else {
            lines.add((written ? "Retracted " : "Matched ") + Words.count(matched.events(), "event") + " of "
                    + Words.count(matched.users(), "user") + " on " + Words.count(matched.items(), "item") + ".");
            lines.add(Words.row(
                    "Times",
                    Words.time(matched.times().getMin()) + " to "
                            + Words.time(matched.times().getMax())));
            lines.add(Words.row("Actions", Words.breakdown(matched.actions())));
            matched.examples().forEach(event -> lines.add(Words.row("Example", Words.event(event))));
        }
        if (matched.deletedLater() > 0) {
            lines.add(Words.row(
                    "Note",
                    Words.number(matched.deletedLater())
                            + " of them were deleted later, but are still in past training samples."));
        }
        if (matched.alreadyRetracted() > 0) {
            lines.add(Words.row(
                    "Note",
                    "Retracted before, and left out: " + Words.count(matched.alreadyRetracted(), "event") + "."));
        }
        if (!matched.usersUnmatched().isEmpty()) {
            lines.add(Words.row("Note", "Nothing matches " + Words.unknownIds(matched.usersUnmatched(), "user")));
        }
        if (!matched.itemsUnmatched().isEmpty()) {
            lines.add(Words.row("Note", "Nothing matches " + Words.unknownIds(matched.itemsUnmatched(), "item")));
        }
        if (matched.events() > 0) {
            String tombstones = Words.count(matched.tombstones(), "tombstone");
            lines.add(
                    written
                            ? "Appended " + tombstones + ". A running stream picks them up; otherwise: " + nextCommand
                            : "Nothing was changed. Add --yes to append " + tombstones + " to history.");
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", !written);
        json.put("events", matched.events());
        json.put("users", matched.users());
        json.put("items", matched.items());
        json.put("actions", matched.actions());
        json.put(
                "firstTime",
                matched.events() == 0 ? null : Words.time(matched.times().getMin()));
        json.put(
                "lastTime",
                matched.events() == 0 ? null : Words.time(matched.times().getMax()));
        json.put("tombstones", matched.tombstones());
        json.put("deletedLater", matched.deletedLater());
        json.put("alreadyRetracted", matched.alreadyRetracted());
        json.put("usersUnmatched", matched.usersUnmatched().size());
        json.put("itemsUnmatched", matched.itemsUnmatched().size());
        return json;
    }
}
