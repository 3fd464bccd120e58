package dev.openrec.integration.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Builds and runs the Java example of the manual as a Maven project of its own, outside the checkout. */
class OutsideProjectIT extends RedisTestBase {
    /** A version of its own keeps the test's jars apart from any that the developer has installed. */
    private static final String VERSION = "0-test-" + UUID.randomUUID();

    private static final List<String> ARTIFACTS = List.of("openrec", "openrec-feature-core", "openrec-feature-client");

    private final Path installed = Path.of(System.getProperty("localRepository"), "dev/openrec");

    @AfterEach
    void uninstall() {
        ARTIFACTS.forEach(artifact -> FileUtils.deleteQuietly(
                installed.resolve(artifact).resolve(VERSION).toFile()));
    }

    @Test
    void aProjectWithOnlyTheClientAsItsDependencyReadsFeatures() throws Exception {
        addEvents("a.jsonl", TestMessages.event("a", "u1", "i1", "click", NOW));
        sandbox.run("rebuild").succeeded();
        String manual = Files.readString(SharedTestData.projectRoot().resolve("docs/serving.md"));
        String dependency = codeIn(manual, "xml");
        String release = StringUtils.substringBetween(dependency, "<version>", "</version>");
        for (String artifact : ARTIFACTS) {
            install(artifact, release);
        }
        Path project = Files.createDirectories(sandbox.folder.resolve("service"));
        Files.writeString(
                Files.createDirectories(project.resolve("src/main/java")).resolve("ReadFeatures.java"),
                codeIn(manual, "java"));
        Files.writeString(project.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>example</groupId><artifactId>service</artifactId><version>1</version>
                  <properties><maven.compiler.release>17</maven.compiler.release></properties>
                  <dependencies>%s</dependencies>
                </project>
                """.formatted(dependency.replace(release, VERSION)));

        String log = CommandProcess.run(
                        project,
                        "mvn",
                        "-B",
                        "-X",
                        "-Dmaven.repo.local=" + System.getProperty("localRepository"),
                        "org.apache.maven.plugins:maven-compiler-plugin:3.14.1:compile")
                .succeeded()
                .out();
        String classpath = StringUtils.substringBetween(log, "Classpath:", "Source roots:");
        List<String> entries = Pattern.compile("/\\S+")
                .matcher(classpath)
                .results()
                .map(MatchResult::group)
                .toList();
        CommandResult read = CommandProcess.run(
                project,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-cp",
                String.join(":", entries),
                "ReadFeatures",
                server.url());

        assertThat(read.succeeded().out())
                .contains("u1: OptionalDouble[1.0]", "i1 {event_ctr=0.0, event_ctr_7d=0.0}", "i2 (unknown)");
        assertThat(entries).hasSizeLessThan(16).noneMatch(entry -> entry.matches(".*(hadoop|spark|jetty|testkit).*"));
    }

    /** Puts the module's jar and POM in the local repository, as {@code mvn install} does. */
    private void install(String artifact, String release) throws IOException {
        Path module = SharedTestData.projectRoot().resolve(artifact.replaceFirst("openrec-?", ""));
        Path folder = Files.createDirectories(installed.resolve(artifact).resolve(VERSION));
        Files.writeString(
                folder.resolve(artifact + "-" + VERSION + ".pom"),
                Files.readString(module.resolve("pom.xml"))
                        .replace("<version>" + release + "</version>", "<version>" + VERSION + "</version>"));
        if (!artifact.equals("openrec")) {
            Files.copy(
                    module.resolve("target/" + artifact + "-" + release + ".jar"),
                    folder.resolve(artifact + "-" + VERSION + ".jar"));
        }
    }

    private static String codeIn(String page, String language) {
        return StringUtils.substringBetween(page, "```" + language + "\n", "```");
    }
}
