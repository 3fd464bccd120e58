package dev.openrec.cli;

import dev.openrec.cli.command.CliProcessEnvironment;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.core.OpenrecException;
import java.io.InputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/** The entry point of the jar for {@code flink run}. It takes the options of {@code stream}. */
public final class FlinkMain {
    private FlinkMain() {}

    /** Throws on failure instead of exiting, because in application mode this runs inside the job manager. */
    public static void main(String[] args) {
        List<String> words = new ArrayList<>(List.of(args));
        if (words.isEmpty() || !words.get(0).equals("stream")) {
            words.add(0, "stream");
        }
        if (words.stream().noneMatch(word -> word.matches("--engine(=.*)?"))) {
            words.add(1, "--engine=flink");
        }
        OpenrecCommand openrec = new OpenrecCommand(new CliProcessEnvironment(
                InputStream.nullInputStream(),
                System.out,
                System.err,
                System.getenv(),
                Clock.systemUTC(),
                /* errIsTerminal= */ false,
                /* outIsTerminal= */ false,
                "openrec",
                stop -> {}));
        if (openrec.execute(words.toArray(String[]::new)) != ExitStatus.DONE) {
            throw new OpenrecException(openrec.console().lastError());
        }
    }
}
