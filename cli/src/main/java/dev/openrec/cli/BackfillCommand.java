package dev.openrec.cli;

import dev.openrec.backfill.audit.Backfill;
import dev.openrec.backfill.input.IdFile;
import dev.openrec.cli.output.AuditWords;
import dev.openrec.cli.output.BackfillSummary;
import dev.openrec.cli.output.Console;
import dev.openrec.core.feature.EntityKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "backfill", description = "Rewrite the snapshots in Redis that are missing, old or behind history.")
final class BackfillCommand implements Callable<Integer> {
    @ParentCommand
    Openrec openrec;

    @Option(
            names = "--older-than",
            paramLabel = "TIME",
            order = 1,
            description = "Rewrite a snapshot of this age even if it is right, as in 6h. Default: 1d")
    String olderThan = "1d";

    @Option(
            names = "--entity",
            paramLabel = "KIND",
            split = ",",
            order = 2,
            description = "Only user, item or session snapshots.")
    List<EntityKind> kinds = new ArrayList<>();

    @Option(
            names = "--ids",
            paramLabel = "FILE",
            order = 3,
            description = "Only these ids, one on each line. '-' is standard input.")
    @Nullable
    String ids;

    @Mixin
    AuditOptions audit;

    @Override
    public Integer call() throws IOException {
        Backfill job = new Backfill(
                audit.request(openrec),
                Times.span("--older-than", olderThan),
                new Backfill.Scope(
                        Set.copyOf(kinds.isEmpty() ? List.of(EntityKind.values()) : kinds),
                        ids == null ? null : IdFile.read(ids, openrec.surroundings.in())));
        Console console = openrec.console;
        console.note(AuditWords.places(job.request(), true));
        console.print(new BackfillSummary(job, job.run(openrec.surroundings.clock(), console)), audit.batch.json);
        return Openrec.DONE;
    }
}
