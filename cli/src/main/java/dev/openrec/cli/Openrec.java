package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.StandardOutput;
import dev.openrec.cli.output.Words;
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
        versionProvider = Openrec.Version.class,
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
final class Openrec {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int WRONG_USAGE = 2;
    static final int CHECK_FAILED = 3;

    final Surroundings surroundings;
    final StandardOutput out;
    final Console console;

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            order = 900,
            description = "Show stack traces and the libraries' logs.")
    boolean verbose;

    private Openrec(Surroundings surroundings) {
        this.surroundings = surroundings;
        this.out = new StandardOutput(surroundings.out());
        this.console = new Console(out, surroundings.err(), surroundings.terminal());
    }

    /** Returns the exit status. */
    static int run(Surroundings surroundings, String... args) {
        Openrec openrec = new Openrec(surroundings);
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
        console.error(Words.withoutPasswords(String.valueOf(e.getMessage())), List.of(hint));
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
            return new String[] {"openrec " + Openrec.class.getPackage().getImplementationVersion()};
        }
    }
}
