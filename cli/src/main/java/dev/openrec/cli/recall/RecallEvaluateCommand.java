package dev.openrec.cli.recall;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.BatchInputOptions;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.UsageException;
import dev.openrec.recall.build.RecallEvaluationJob;
import dev.openrec.recall.model.RecommendationRules;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "evaluate", description = "Build from before a time, replay the rest, and score the lists.")
final class RecallEvaluateCommand implements Callable<Integer> {
    private static final int MOST_WINDOWS = 20;

    @ParentCommand
    RecallCommand recall;

    @Option(
            names = "--split",
            paramLabel = "TIME",
            required = true,
            order = 1,
            description = "Where learning ends and scoring begins (ISO-8601 or epoch seconds).")
    String split = "";

    @Option(
            names = "--until",
            paramLabel = "TIME",
            order = 2,
            description = "Leave out the events from this time on, to choose settings without seeing them.")
    @Nullable
    String until;

    @Option(names = "--k", paramLabel = "N", order = 3, description = "How many items a list has. Default: 10")
    int listSize = 10;

    @Option(
            names = "--window",
            paramLabel = "SPAN",
            split = ",",
            order = 4,
            description = "Windows to compare, as in 5m,10m,15m. Default: recall.window")
    List<String> windows = new ArrayList<>();

    @Mixin
    BatchInputOptions input;

    @Option(names = "--json", order = 707, description = "Print the figures as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        OpenrecCommand openrec = recall.openrec;
        Settings settings = common.settings(openrec);
        Instant from = TimeArguments.moment("--split", split);
        Instant end = until == null ? null : TimeArguments.moment("--until", until);
        if (end != null && !end.isAfter(from)) {
            throw new UsageException("--until must be after --split.");
        }
        RecallEvaluationJob job = new RecallEvaluationJob(
                input.in(settings, openrec.console),
                RecallSettings.buildRules(settings),
                variants(settings),
                from,
                end);
        openrec.console.note("Reading " + job.source().history() + "; Spark on "
                + job.source().spark());
        openrec.console.print(
                new RecallEvaluationOutput(job, job.run(openrec.surroundings.clock(), openrec.console)), json);
        return OpenrecCommand.DONE;
    }

    private List<RecommendationRules> variants(Settings settings) {
        if (listSize < 1 || listSize > Setting.LONGEST_LIST) {
            throw new UsageException("--k must be from 1 to " + Setting.LONGEST_LIST + ".");
        }
        if (windows.size() > MOST_WINDOWS) {
            throw new UsageException("--window takes up to " + MOST_WINDOWS + " spans.");
        }
        RecommendationRules rules = RecallSettings.listRules(settings).withSize(listSize);
        return windows.isEmpty()
                ? List.of(rules)
                : windows.stream()
                        .map(window -> rules.withWindow(RecallSettings.span("--window", window)))
                        .distinct()
                        .toList();
    }
}
