package dev.openrec.cli.stream;

import static dev.openrec.cli.output.TextFormats.count;
import static dev.openrec.cli.output.TextFormats.row;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.output.CommandOutput;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.stream.StreamStatus;
import dev.openrec.stream.folder.StreamCheckpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A stream's status. {@code lagIsLive} is whether Kafka was asked; {@code passed} are the limits that were passed. */
public record StatusOutput(StreamStatus status, boolean lagIsLive, List<String> passed) implements CommandOutput {
    @Override
    public List<String> lines() {
        StreamCheckpoint checkpoint = status.checkpoint();
        List<String> lines = new ArrayList<>();
        lines.add("The stream is " + state() + (status.process() == null ? "." : " (" + status.process() + ")."));
        if (status.pause() != null) {
            lines.add(row(
                    "Paused",
                    ago(status.pause().sinceMillis()) + ": " + status.pause().reason()));
        }
        lines.add(row("Checkpoint", checkpoint == null ? "none" : ago(checkpoint.atMillis())));
        if (checkpoint != null || lagIsLive) {
            lines.add(row(
                    "Lag",
                    count(status.lag(), "record") + (lagIsLive ? " beyond the checkpoint" : " at the checkpoint")));
        }
        if (checkpoint != null) {
            lines.add(row(
                    "Rejected",
                    checkpoint.rejected().isEmpty()
                            ? "none"
                            : TextFormats.breakdown(checkpoint.rejected()) + "; "
                                    + TextFormats.number(checkpoint.rejectedInLastDay(status.now()))
                                    + " in the last day"));
        }
        lines.add(row("Generation", requireNonNullElse(status.generation(), "none")));
        status.problems().stream()
                .filter(problem -> !passed.contains(problem))
                .forEach(problem -> lines.add(row("Problem", problem)));
        lines.addAll(passed);
        return lines;
    }

    @Override
    public Map<String, Object> json() {
        Optional<StreamCheckpoint> checkpoint = Optional.ofNullable(status.checkpoint());
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("state", state());
        json.put("process", status.process());
        json.put("pausedBecause", status.pause() == null ? null : status.pause().reason());
        json.put(
                "checkpointTime", checkpoint.map(last -> last.atMillis() / 1000).orElse(null));
        json.put(
                "checkpointAgeSeconds",
                checkpoint.map(last -> status.secondsSince(last.atMillis())).orElse(null));
        json.put("lag", checkpoint.isPresent() || lagIsLive ? status.lag() : null);
        json.put("rejected", checkpoint.orElse(StreamCheckpoint.NONE).rejected());
        json.put("rejectedInLastDay", checkpoint.orElse(StreamCheckpoint.NONE).rejectedInLastDay(status.now()));
        json.put("generation", status.generation());
        json.put("problems", status.problems());
        json.put("limitsPassed", passed);
        return json;
    }

    private String state() {
        if (status.process() == null) {
            return "not running";
        }
        if (status.pause() != null) {
            return "paused";
        }
        return status.checkpoint() != null && status.checkpoint().publishing() ? "running" : "catching up";
    }

    private String ago(long epochMillis) {
        return TextFormats.time(epochMillis / 1000) + ", " + TextFormats.number(status.secondsSince(epochMillis))
                + " s ago";
    }
}
