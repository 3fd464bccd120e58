package dev.openrec.cli.stream;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.isoTime;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.stream.StreamStatus;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stream's status. {@code lagIsLive} says whether the lag comes from Kafka rather than from the last checkpoint. */
record StatusPrinter(StreamStatus status, boolean lagIsLive, List<String> limitsPassed)
        implements CommandResultPrinter {
    record Json(
            String state,
            @Nullable String process,
            @Nullable String pausedBecause,
            @Nullable Long checkpointTime,
            @Nullable Long checkpointAgeSeconds,
            @Nullable Long lag,
            Map<String, Long> rejected,
            long rejectedInLastDay,
            @Nullable String generation,
            CatalogStamp catalog,
            @Nullable CatalogStamp servedCatalog,
            boolean stateHasRemovedData,
            List<String> problems,
            List<String> limitsPassed) {}

    /** Returns the status to show when Kafka cannot be reached. */
    static StatusPrinter withoutKafka(StreamStatus status) {
        return new StatusPrinter(status, false, List.of());
    }

    @Override
    public void describe(ConsoleTextBuilder text) {
        StreamOffsetCheckpoint checkpoint = status.checkpoint();
        text.line("The stream is " + state() + (status.process() == null ? "." : " (" + status.process() + ")."));
        if (status.pause() != null) {
            text.row(
                    "Paused",
                    ago(status.pause().sinceMillis()) + ": " + status.pause().reason());
        }
        text.row("Checkpoint", checkpoint == null ? "none" : ago(checkpoint.atMillis()));
        if (checkpoint != null || lagIsLive) {
            text.row("Lag", count(status.lag(), "record") + (lagIsLive ? " beyond" : " at") + " the checkpoint");
        }
        if (checkpoint != null) {
            String recent = "; " + number(checkpoint.rejectedInLastDay(status.now())) + " in the last day";
            text.row("Rejected", checkpoint.rejected().isEmpty() ? "none" : breakdown(checkpoint.rejected()) + recent);
        }
        text.row("Generation", requireNonNullElse(status.generation(), "none"));
        text.row("Catalog", catalog());
        if (status.hasRemovedData()) {
            text.row(
                    "State",
                    "has erased or expired records until the stream has "
                            + (status.process() == null ? "been started" : "made a new one"));
        }
        status.problems().stream()
                .filter(problem -> !limitsPassed.contains(problem))
                .forEach(problem -> text.row("Problem", problem));
        limitsPassed.forEach(text::line);
    }

    @Override
    public Json json() {
        StreamOffsetCheckpoint checkpoint = status.checkpoint();
        StreamOffsetCheckpoint orEmpty = requireNonNullElse(checkpoint, StreamOffsetCheckpoint.NONE);
        return new Json(
                state(),
                status.process(),
                status.pause() == null ? null : status.pause().reason(),
                checkpoint == null ? null : checkpoint.atMillis() / 1000,
                checkpoint == null ? null : status.secondsSince(checkpoint.atMillis()),
                checkpoint != null || lagIsLive ? status.lag() : null,
                orEmpty.rejected(),
                orEmpty.rejectedInLastDay(status.now()),
                status.generation(),
                status.catalogInUse(),
                status.servedCatalog(),
                status.hasRemovedData(),
                status.problems(),
                limitsPassed);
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

    private String catalog() {
        CatalogStamp served = status.servedCatalog();
        if (served == null || served.equals(status.catalogInUse())) {
            return status.catalogInUse().toString();
        }
        return status.process() == null
                ? status.catalogInUse() + " is in use, but the last stream served " + served
                : "the stream serves " + served + " until its state for " + status.catalogInUse() + " is ready";
    }

    private String ago(long epochMillis) {
        return isoTime(epochMillis / 1000) + ", " + number(status.secondsSince(epochMillis)) + " s ago";
    }
}
