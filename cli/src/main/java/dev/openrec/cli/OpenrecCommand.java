package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.batch.BackfillCommand;
import dev.openrec.cli.batch.RebuildCommand;
import dev.openrec.cli.batch.VerifyCommand;
import dev.openrec.cli.catalog.CatalogCommand;
import dev.openrec.cli.command.ProcessContext;
import dev.openrec.cli.completion.CompletionsCommand;
import dev.openrec.cli.datasets.ExportCommand;
import dev.openrec.cli.datasets.ShowCommand;
import dev.openrec.cli.datasets.TrainingSetCommand;
import dev.openrec.cli.history.ExplainCommand;
import dev.openrec.cli.history.HistoryCommand;
import dev.openrec.cli.ingest.ImportCommand;
import dev.openrec.cli.ingest.RejectedCommand;
import dev.openrec.cli.ingest.RetractCommand;
import dev.openrec.cli.options.SparkOptions;
import dev.openrec.cli.output.BrokenPipeDetectingStream;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.output.TextFormats;
import dev.openrec.cli.recall.RecallCommand;
import dev.openrec.cli.stream.ReplayCommand;
import dev.openrec.cli.stream.StatusCommand;
import dev.openrec.cli.stream.StreamCommand;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "openrec",
        description = "Keeps a recommender's features right.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = OpenrecCommand.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        subcommands = {
            StreamCommand.class,
            StatusCommand.class,
            ReplayCommand.class,
            ImportCommand.class,
            RebuildCommand.class,
            BackfillCommand.class,
            VerifyCommand.class,
            CatalogCommand.class,
            RetractCommand.class,
            ExplainCommand.class,
            HistoryCommand.class,
            RejectedCommand.class,
            ShowCommand.class,
            ExportCommand.class,
            TrainingSetCommand.class,
            RecallCommand.class,
            CompletionsCommand.class
        })
public final class OpenrecCommand {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    static final int WRONG_USAGE = 2;
    public static final int CHECK_FAILED = 3;

    public final ProcessContext surroundings;
    public final BrokenPipeDetectingStream out;
    public final ConsolePrinter console;

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            order = 900,
            description = "Show stack traces and the libraries' logs.")
    boolean verbose;

    private OpenrecCommand(ProcessContext surroundings) {
        this.surroundings = surroundings;
        this.out = new BrokenPipeDetectingStream(surroundings.out());
        this.console = new ConsolePrinter(out, surroundings.err(), surroundings.terminal());
    }

    /** Returns the exit status. */
    public static int run(ProcessContext surroundings, String... args) {
        OpenrecCommand openrec = new OpenrecCommand(surroundings);
        return new CommandLine(openrec)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(surroundings.out(), true, UTF_8))
                .setErr(new PrintWriter(surroundings.err(), true, UTF_8))
                .setParameterExceptionHandler((e, given) -> openrec.wrongUsage(e))
                .setExecutionStrategy(openrec::execute)
                .setExecutionExceptionHandler((e, command, parsed) -> openrec.failed(e))
                .execute(args);
    }

    private int execute(CommandLine.ParseResult parsed) {
        System.setProperty("openrec.log", verbose ? "info" : "off");
        try {
            SparkOptions.configureHadoop(parsed);
            return new CommandLine.RunLast().execute(parsed);
        } catch (OutOfMemoryError e) {
            return failed(OpenrecException.outOfMemory(e));
        }
    }

    private int wrongUsage(CommandLine.ParameterException e) {
        String hint = e instanceof CommandLine.UnmatchedArgumentException unknown
                        && !unknown.getSuggestions().isEmpty()
                ? "Did you mean " + unknown.getSuggestions().get(0) + "?"
                : "See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
        console.error(TextFormats.withoutPasswords(String.valueOf(e.getMessage())), List.of(hint));
        return WRONG_USAGE;
    }

    private int failed(Exception e) {
        if (out.readerLeft()) {
            return DONE;
        }
        OpenrecException failure = e instanceof OpenrecException known
                ? known
                : OpenrecException.because(verbose ? "Failed" : "Failed (--verbose shows where)", e);
        console.error(String.valueOf(failure.getMessage()), failure.details());
        if (verbose) {
            console.trace(e);
        }
        return e instanceof UsageException ? WRONG_USAGE : FAILED;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"openrec " + OpenrecCommand.class.getPackage().getImplementationVersion()};
        }
    }
}
