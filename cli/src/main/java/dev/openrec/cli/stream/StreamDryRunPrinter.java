package dev.openrec.cli.stream;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.StreamJob;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.kafka.KafkaAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@code stream} would read and write. */
record StreamDryRunPrinter(StreamJobConfig request, String state, StreamJob.DryRunResult plan)
        implements CommandResultPrinter {
    record Json(
            boolean dryRun,
            String kafka,
            String group,
            String redis,
            @Nullable String hbase,
            FileLocation data,
            String state,
            @JsonUnwrapped StreamJob.DryRunResult plan) {}

    @Override
    public void describe(ConsoleTextBuilder text) {
        text.line("Dry run: nothing was changed. A stream would:");
        text.row(
                "Read",
                count(plan.partitions(), "partition") + ", with " + count(plan.lag(), "record")
                        + " beyond the last checkpoint");
        text.row("Load", "up to " + count(plan.historyFiles(), "history file") + " into its state");
        text.row("Write", request.redis() + " and " + request.data().history());
        text.row("Commit", "offsets to the group " + request.kafka().groupId());
        if (request.hbase() != null) {
            List<String> missing = plan.tablesToCreate();
            text.row("HBase", missing.isEmpty() ? "has its tables" : "create " + String.join(", ", missing));
        }
    }

    @Override
    public Json json() {
        KafkaAddress kafka = request.kafka();
        String redis = request.redis().toString();
        String hbase = Objects.toString(request.hbase(), null);
        return new Json(
                /* dryRun= */ true,
                kafka.servers(),
                kafka.groupId(),
                redis,
                hbase,
                request.data().root(),
                state,
                plan);
    }
}
