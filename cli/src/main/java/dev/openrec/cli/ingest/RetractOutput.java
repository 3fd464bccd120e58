package dev.openrec.cli.ingest;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.ingest.search.RetractionStatistics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a retraction matched. {@code nextCommand} takes it to Redis. */
public record RetractOutput(RetractionStatistics matched, boolean written, String nextCommand)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        if (matched.events() == 0) {
            lines.add("Nothing to retract: no event matches.");
        } else {
            lines.add((written ? "Retracted " : "Matched ") + TextFormats.count(matched.events(), "event") + " of "
                    + TextFormats.count(matched.users(), "user") + " on " + TextFormats.count(matched.items(), "item")
                    + ".");
            lines.add(TextFormats.row(
                    "Times",
                    TextFormats.time(matched.times().getMin()) + " to "
                            + TextFormats.time(matched.times().getMax())));
            lines.add(TextFormats.row("Actions", TextFormats.breakdown(matched.actions())));
            matched.examples().forEach(event -> lines.add(TextFormats.row("Example", TextFormats.event(event))));
        }
        if (matched.deletedLater() > 0) {
            lines.add(TextFormats.row(
                    "Note",
                    TextFormats.number(matched.deletedLater())
                            + " of them were deleted later, but are still in past training samples."));
        }
        if (matched.alreadyRetracted() > 0) {
            lines.add(TextFormats.row(
                    "Note",
                    "Retracted before, and left out: " + TextFormats.count(matched.alreadyRetracted(), "event") + "."));
        }
        if (!matched.usersUnmatched().isEmpty()) {
            lines.add(TextFormats.row(
                    "Note", "Nothing matches " + TextFormats.unknownIds(matched.usersUnmatched(), "user")));
        }
        if (!matched.itemsUnmatched().isEmpty()) {
            lines.add(TextFormats.row(
                    "Note", "Nothing matches " + TextFormats.unknownIds(matched.itemsUnmatched(), "item")));
        }
        if (matched.events() > 0) {
            String tombstones = TextFormats.count(matched.tombstones(), "tombstone");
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
                matched.events() == 0 ? null : TextFormats.time(matched.times().getMin()));
        json.put(
                "lastTime",
                matched.events() == 0 ? null : TextFormats.time(matched.times().getMax()));
        json.put("tombstones", matched.tombstones());
        json.put("deletedLater", matched.deletedLater());
        json.put("alreadyRetracted", matched.alreadyRetracted());
        json.put("usersUnmatched", matched.usersUnmatched().size());
        json.put("itemsUnmatched", matched.itemsUnmatched().size());
        return json;
    }
}
