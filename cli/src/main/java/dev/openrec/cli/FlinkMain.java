package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.command.ProcessContext;
import dev.openrec.core.OpenrecException;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.output.TeeOutputStream;

/** The entry point of the jar for {@code flink run}, which takes the options of {@code stream}. */
public final class FlinkMain {
    private FlinkMain() {}

    /** It may run inside a job manager, so it never exits. */
    public static void main(String[] args) {
        List<String> words = new ArrayList<>(List.of(args));
        if (words.isEmpty() || !words.get(0).equals("stream")) {
            words.add(0, "stream");
        }
        if (words.stream().noneMatch(word -> word.matches("--engine(=.*)?"))) {
            words.add(1, "--engine=flink");
        }
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        ProcessContext client = new ProcessContext(
                InputStream.nullInputStream(),
                System.out,
                new TeeOutputStream(System.err, said),
                System.getenv(),
                Clock.systemUTC(),
                false,
                false,
                "openrec",
                stop -> {});
        if (OpenrecCommand.run(client, words.toArray(String[]::new)) != OpenrecCommand.DONE) {
            throw new OpenrecException(
                    said.toString(UTF_8).replaceFirst("(?sm).*?^openrec: ", "").strip());
        }
    }
}
