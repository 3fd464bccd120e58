package dev.openrec.cli.stream;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.stream.replay.KafkaReplayJob;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a replay sent, or would send. */
public record ReplayOutput(KafkaReplayJob.ReplayPlan plan, boolean shiftToNow, boolean dryRun)
        implements CommandOutput {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add((dryRun ? "Dry run: nothing was sent. A replay would send " : "Sent ") + count(plan.total(), "line")
                + " from " + count(plan.files(), "file") + ".");
        lines.add(row("Topics", TextFormats.breakdown(plan.lines())));
        if (shiftToNow) {
            lines.add(row(
                    "Shifted",
                    plan.shiftSeconds() == 0
                            ? "not at all: no event is in the past"
                            : "by " + count(plan.shiftSeconds(), "second")));
        }
        if (plan.invalid() > 0) {
            lines.add(row(
                    "Invalid",
                    TextFormats.number(plan.invalid()) + " of them, which a stream sets aside, as in "
                            + plan.firstInvalid()));
        }
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("dryRun", dryRun);
        json.put("files", plan.files());
        json.put("lines", plan.lines());
        json.put("invalid", plan.invalid());
        json.put("firstInvalid", plan.firstInvalid());
        json.put("shiftSeconds", plan.shiftSeconds());
        return json;
    }
}
