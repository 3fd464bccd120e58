package dev.openrec.integration.project;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.InstalledArchive;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.SharedTestData;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tutorial's commands in one shell, and compares what each prints with what the tutorial shows. */
class TutorialIT {
    /** Matches a command with its continuation lines, and then the output that the tutorial shows for it. */
    private static final Pattern STEP = Pattern.compile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?!\\$ |```).*\n)*)");

    private static final String END_OF_STEP = "end-of-step";

    @Test
    void everyCommandPrintsWhatTheTutorialShows(@TempDir Path folder) throws Exception {
        String port = String.valueOf(FreePorts.free());
        Path root = SharedTestData.projectRoot();
        List<MatchResult> steps = STEP.matcher(
                        Files.readString(root.resolve("docs/tutorial.md")).replace("16380", port))
                .results()
                .toList();
        Files.createSymbolicLink(folder.resolve("examples"), root.resolve("examples"));
        String script = "exec 2>&1\ntrap 'redis-cli -p %s shutdown 2>/dev/null' EXIT\n".formatted(port)
                + steps.stream()
                        .map(step -> step.group(1) + " || exit\necho " + END_OF_STEP + "\n")
                        .collect(joining());
        String path = InstalledArchive.openrec().getParent() + ":" + System.getenv("PATH");

        String[] printed = new CommandProcess(folder, Map.of("PATH", path), List.of("bash", "-c", script))
                .finish()
                .succeeded()
                .out()
                .split(END_OF_STEP + "\n", -1);

        assertThat(steps).hasSizeGreaterThan(10);
        for (int i = 0; i < steps.size(); i++) {
            String shown = steps.get(i).group(2);
            if (!shown.isEmpty()) {
                assertThat(printed[i]).as(steps.get(i).group(1)).matches(withEllipsesAsWildcards(shown));
            }
        }
    }

    private static String withEllipsesAsWildcards(String shown) {
        return Stream.of(shown.split("(?m)^…\n|…", -1)).map(Pattern::quote).collect(joining(".*", "(?s)", ""));
    }
}
