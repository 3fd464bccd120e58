package dev.openrec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.cli.command.CliProcessEnvironment;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.testkit.TestJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class OpenrecCommandTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    /** The exceptions are an environment variable and a flag of spark-submit. */
    @ParameterizedTest
    @EnumSource(
            value = OptionNameInMessage.class,
            mode = EnumSource.Mode.EXCLUDE,
            names = {"JVM_OPTIONS", "JARS"})
    void everyOptionThatAMessageCanNameIsAFlagOfSomeCommand(OptionNameInMessage option) {
        assertThat(commands()
                        .flatMap(command -> command.optionsMap().keySet().stream())
                        .distinct())
                .contains(option.toString());
    }

    @Test
    void theJvmsOptionsAreSpelledAsTheLaunchersVariable() {
        assertThat(OptionNameInMessage.JVM_OPTIONS).hasToString("JAVA_OPTS");
    }

    @Test
    void everySpecificDescriptionBelongsToAFlagOfItsCommand() throws IOException {
        Properties descriptions = new Properties();
        try (InputStream in = OpenrecCommand.class.getResourceAsStream("help.properties")) {
            descriptions.load(in);
        }
        List<String> flags = commands()
                .flatMap(command -> command.options().stream()
                        .map(option -> command.qualifiedName(".")
                                + option.longestName().replace("--", ".")))
                .toList();

        assertThat(descriptions.stringPropertyNames()).isNotEmpty().isSubsetOf(flags);
    }

    @Test
    void aCommandsHelpDescribesASharedFlagInItsOwnWords() {
        openrec(false).execute("recall", "show", "--help");

        assertThat(out.toString(UTF_8)).contains("The Redis that the stream writes to.");
    }

    @Test
    void offATerminalTheStreamLogsEvenAWarningAboutItsSettings() {
        int status = openrec(false).execute("stream", "--set", "log.format=json");

        assertThat(status).isEqualTo(ExitStatus.WRONG_USAGE);
        assertThat(err.toString(UTF_8)
                        .lines()
                        .map(line -> TestJson.parse(line).path("level").asText()))
                .containsExactly("WARN", "ERROR");
    }

    @Test
    void onATerminalTheStreamPrintsPlainLines() {
        openrec(true).execute("stream", "--set", "log.format=json");

        assertThat(err.toString(UTF_8)).startsWith("Unknown setting").contains("\nopenrec: stream needs");
    }

    @Test
    void underFlinkAFailureIsThrownWithItsPlainMessage() {
        assertThatThrownBy(() -> FlinkMain.main(new String[] {"--set", "log.format=xml"}))
                .isInstanceOf(OpenrecException.class)
                .hasMessage("log.format must be text or json (in --set)");
    }

    @Test
    void bashCompletesChoicesInLowerCaseAndLeavesPathsToTheShell() throws Exception {
        openrec(false).execute("completions", "bash");
        String script = out.toString(UTF_8);

        assertThat(complete(script, "stream --engine f")).isEqualTo("flink");
        assertThat(complete(script, "recall ev")).isEqualTo("evaluate");
        assertThat(complete(script, "recall build --ado")).isEqualTo("--adopt");
        assertThat(complete(script, "rebuild --as-of l")).isEqualTo("latest");
        assertThat(script).contains("-o default openrec").doesNotContain("+o default");
    }

    private static String complete(String script, String words) throws IOException {
        Process bash = new ProcessBuilder("bash").redirectErrorStream(true).start();
        try (OutputStream in = bash.getOutputStream()) {
            in.write((script + """
                    COMP_LINE='openrec %s'; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                    _complete_openrec 2>/dev/null; echo "${COMPREPLY[*]}"
                    """.formatted(words)).getBytes(UTF_8));
        }
        return new String(bash.getInputStream().readAllBytes(), UTF_8).strip();
    }

    private Stream<CommandSpec> commands() {
        return withDescendants(new CommandLine(openrec(false)));
    }

    private static Stream<CommandSpec> withDescendants(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec()),
                command.getSubcommands().values().stream().flatMap(OpenrecCommandTest::withDescendants));
    }

    private OpenrecCommand openrec(boolean onTerminal) {
        Map<String, String> environment = Map.of("OPENREC_SERVICE_HOST", "set by Kubernetes");
        return new OpenrecCommand(new CliProcessEnvironment(
                InputStream.nullInputStream(),
                out,
                err,
                environment,
                Clock.systemUTC(),
                onTerminal,
                onTerminal,
                "openrec",
                stop -> {}));
    }
}
