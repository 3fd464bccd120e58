package dev.openrec.cli.recall;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.BatchInputOptions;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.recall.build.RecallEvaluationJob;
import dev.openrec.recall.model.UserRecommendationSettings;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "evaluate",
        description = "Build from the events before a time, replay the later events, and score the lists.")
final class RecallEvaluateCommand extends BaseCommand {
    private static final int MAX_WINDOWS = 20;

    @Option(
            names = "--split",
            paramLabel = "TIME",
            required = true,
            description = "The time at which learning ends and scoring begins (ISO-8601 or epoch seconds).")
    String split = "";

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "Leave out the events from this time on, to choose settings without seeing them.")
    @Nullable
    String until;

    @Option(names = "--k", paramLabel = "N", description = "How many items a list has. Default: 10")
    int listSize = 10;

    @Option(
            names = "--window",
            paramLabel = "SPAN",
            split = ",",
            description = "Windows to compare, as in 5m,10m,15m. Default: recall.window")
    List<String> windows = new ArrayList<>();

    @Mixin
    BatchInputOptions input;

    @Override
    protected void run() throws IOException {
        Instant from = ArgumentParsers.instant("--split", split);
        Instant end = until == null ? null : ArgumentParsers.instant("--until", until);
        require(end == null || end.isAfter(from), "--until must be after --split.");
        BatchJobConfig source = input.resolve(settings(), console());
        RecallEvaluationJob job =
                new RecallEvaluationJob(source, RecallSettings.buildRules(settings()), rulesForEachWindow(), from, end);
        note("Reading " + source.history() + "; Spark on " + source.spark());
        print(RecallEvaluationPrinter.of(job, job.run(clock(), console())));
    }

    private List<UserRecommendationSettings> rulesForEachWindow() {
        require(
                listSize >= 1 && listSize <= Setting.MAX_LIST_SIZE,
                "--k must be from 1 to " + Setting.MAX_LIST_SIZE + ".");
        require(windows.size() <= MAX_WINDOWS, "--window takes up to " + MAX_WINDOWS + " spans.");
        UserRecommendationSettings rules = RecallSettings.listRules(settings()).withSize(listSize);
        if (windows.isEmpty()) {
            return List.of(rules);
        }
        return windows.stream()
                .map(window -> rules.withWindow(ArgumentParsers.recallDuration("--window", window)))
                .distinct()
                .toList();
    }
}
