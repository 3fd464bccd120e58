package dev.openrec.cli.ingest;

import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.total;
import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.message.EntityType;
import dev.openrec.ingest.rejected.RejectedRecordQuery;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "rejected", description = "List the rejected records, or print them so that you can correct them.")
public final class RejectedCommand extends BaseCommand {
    @Option(
            names = "--print",
            description = "Print the records themselves, in a form that import accepts once you have corrected them.")
    boolean printRecords;

    @Option(
            names = "--reason",
            paramLabel = "REASON",
            description = "Only records rejected for this reason, as in bad-time.")
    @Nullable
    String reason;

    @Option(
            names = "--source",
            paramLabel = "NAME",
            description = "Only records from this topic or file, named as in the list.")
    @Nullable
    String source;

    @Option(names = "--entity", paramLabel = "KIND", description = "Only users, items or events.")
    @Nullable
    EntityType entity;

    @Override
    protected void run() throws IOException {
        require(!(printRecords && json), "Give either --print or --json, not both.");
        RejectedRecordQuery records = new RejectedRecordQuery(data(), reason, source, entity);
        note("Reading " + data().rejected());
        if (printRecords) {
            OutputStream out = process().outIsTerminal()
                    ? console().escapingOut()
                    : new BufferedOutputStream(console().out());
            notePrinted(records.print(out));
        } else {
            print(Output.of(records.groups()));
        }
    }

    private void notePrinted(RejectedRecordQuery.PrintResult printed) {
        note("Printed " + count(printed.records(), "record") + ".");
        if (printed.skipped() > 0) {
            note("Left out for having no value: " + count(printed.skipped(), "record") + ".");
        }
        if (printed.cut() > 0) {
            note("Cut off after 1 MiB, so copy them from their source file: " + count(printed.cut(), "record") + ".");
        }
        RejectedRecordQuery.ImportFormat form = printed.form();
        if (form != null && form.mappedTopic() != null) {
            note("Once you have mended the topic's mapping: "
                    + suggester().command("import FILE --mapping MAPPING --entity " + form.entityType()));
        } else if (form != null && printed.records() > 0) {
            note("Once you have corrected them: " + suggester().command("import FILE --entity " + form.entityType())
                    + (form.header() == null && form.file() == null ? "" : ", with the options of the first import"));
        }
    }

    private record Output(long rejected, Map<String, Long> byReason, List<RejectedRecordQuery.Group> groups)
            implements CommandResultPrinter {
        static Output of(List<RejectedRecordQuery.Group> groups) {
            Map<String, Long> byReason = new TreeMap<>();
            groups.forEach(group -> byReason.merge(group.reason(), group.records(), Long::sum));
            return new Output(total(byReason), byReason, groups);
        }

        @Override
        public void describe(ConsoleTextBuilder text) {
            text.line(
                    groups.isEmpty()
                            ? "No rejected records."
                            : count(rejected, "rejected record")
                                    + ". --print prints them, so that you can correct them.");
            byReason.forEach((reason, records) -> {
                text.line(reason + " " + number(records));
                groups.stream()
                        .filter(group -> group.reason().equals(reason))
                        .forEach(group -> text.line("  " + count(group.records(), group.entityType()) + " from "
                                + group.source() + ", first at " + group.first() + ": " + group.detail()));
            });
        }
    }
}
